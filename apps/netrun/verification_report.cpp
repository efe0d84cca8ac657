#include "proof_report.h"

#include "common/console.h"

namespace netc::app {

std::string proof_text(const Proof& proof) {
  std::string text;
  if (proof.dumped_blobs) text += fmt::format("dumped {}\n", count_of(*proof.dumped_blobs, "blob"));
  if (proof.finite_blobs) text += fmt::format("no NaN or infinity in {}\n", count_of(*proof.finite_blobs, "blob"));
  if (const std::optional<Agreement>& found = proof.agreement) {
    text += fmt::format("verified {} against the reference: largest error {:.2g}{} (tolerance {:g})\n",
                        count_of(found->blobs, "blob"), found->largest_error,
                        found->layer.empty() ? "" : fmt::format(", in '{}'", printable(found->layer)), proof.tolerance);
  }
  for (const MetExpectation& met : proof.expectations) {
    text += fmt::format("{} matches {}: largest error {:.2g} (tolerance {:g})\n", printable(met.blob),
                        printable(met.file.native()), met.error, proof.tolerance);
  }
  return text;
}

Json proof_json(const Proof& proof) {
  Json fields = Json::object();
  if (proof.dumped_blobs) fields["dump_blobs"] = {{"blobs", *proof.dumped_blobs}};
  if (proof.finite_blobs) fields["check_finite"] = {{"blobs", *proof.finite_blobs}};
  if (const std::optional<Agreement>& found = proof.agreement) {
    fields["verify"] = {{"blobs", found->blobs},
                        {"largest_error", found->largest_error},
                        {"layer", found->layer.empty() ? Json() : Json(found->layer)},
                        {"tolerance", proof.tolerance}};
  }
  for (const MetExpectation& met : proof.expectations) {
    fields["expect"].push_back({{"blob", met.blob},
                                {"file", met.file.native()},
                                {"largest_error", met.error},
                                {"tolerance", proof.tolerance}});
  }
  return fields;
}

}  // namespace netc::app
