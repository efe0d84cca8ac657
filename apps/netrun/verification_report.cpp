#include "report.h"

#include "common/console.h"

namespace netc::app {

std::string verification_text(const VerifyReport& report) {
  std::string text;
  if (report.dumped_blobs) text += fmt::format("dumped {}\n", count_of(*report.dumped_blobs, "blob"));
  if (report.finite_blobs) text += fmt::format("no NaN or infinity in {}\n", count_of(*report.finite_blobs, "blob"));
  if (const std::optional<Agreement>& found = report.agreement) {
    text +=
        fmt::format("verified {} against the reference: largest error {:.2g}{} (tolerance {:g})\n",
                    count_of(found->blobs, "blob"), found->largest_error,
                    found->layer.empty() ? "" : fmt::format(", in '{}'", printable(found->layer)), report.tolerance);
  }
  for (const MetExpectation& met : report.expectations) {
    text += fmt::format("{} matches {}: largest error {:.2g} (tolerance {:g})\n", printable(met.blob),
                        printable(met.file.native()), met.error, report.tolerance);
  }
  return text;
}

Json verification_json(const VerifyReport& report) {
  Json fields = Json::object();
  if (report.dumped_blobs) fields["dump_blobs"] = {{"blobs", *report.dumped_blobs}};
  if (report.finite_blobs) fields["check_finite"] = {{"blobs", *report.finite_blobs}};
  if (const std::optional<Agreement>& found = report.agreement) {
    fields["verify"] = {{"blobs", found->blobs},
                        {"largest_error", found->largest_error},
                        {"layer", text_or_null(found->layer)},
                        {"tolerance", report.tolerance}};
  }
  for (const MetExpectation& met : report.expectations) {
    fields["expect"].push_back({{"blob", met.blob},
                                {"file", met.file.native()},
                                {"largest_error", met.error},
                                {"tolerance", report.tolerance}});
  }
  return fields;
}

}  // namespace netc::app
