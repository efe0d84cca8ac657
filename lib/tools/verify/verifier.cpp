#include "verify/verifier.h"

#include <algorithm>
#include <set>

#include "api/assignment.h"
#include "api/device.h"
#include "api/engine.h"
#include "api/tensor_files.h"
#include "data/npy.h"
#include "verify/comparison.h"

namespace netc {
namespace {

constexpr double kFp32Tolerance = 1e-3;
constexpr double k16BitTolerance = 2e-2;

// The blobs that the outputs depend on, and their layers' other tops.
std::vector<std::string> blob_names(const ModelData& model) {
  std::set<std::string> needed;
  for (const OutputInfo& output : model.outputs()) needed.insert(output.name);
  std::set<std::string> names;
  for (auto layer = model.layers().rbegin(); layer != model.layers().rend(); ++layer) {
    if (std::ranges::none_of(layer->outputs, [&](const std::string& top) { return needed.contains(top); })) continue;
    needed.insert(layer->inputs.begin(), layer->inputs.end());
    names.insert(layer->outputs.begin(), layer->outputs.end());
  }
  names.merge(needed);
  for (const InputInfo& input : model.inputs()) {
    if (!input.needed) names.erase(input.name);
  }
  return {names.begin(), names.end()};
}

Index find_output(const std::vector<OutputInfo>& outputs, const std::string& name) {
  return std::ranges::find(outputs, name, &OutputInfo::name) - outputs.begin();
}

bool was_changed_by_fusion(const ModelData& model) {
  const std::optional<FusionReport>& fusion = model.fusion();
  return fusion && fusion->folded_into_weights + fusion->residuals + fusion->activations + fusion->merged +
                           fusion->identities + fusion->sparse >
                       0;
}

}  // namespace

Verifier::Verifier(const Model& model, VerifyOptions options, const SessionOptions& device)
    : model_(internals(model)),
      options_(std::move(options)),
      tolerance_(options_.tolerance.value_or(precision_on_device(device) == Precision::kFp32 ? kFp32Tolerance
                                                                                             : k16BitTolerance)) {
  if (options_.tolerance && !options_.verify && options_.expectations.empty())
    fail(ErrorKind::kUsage, "--tolerance needs --verify or --expect");
  if (!(tolerance_ >= 0 && tolerance_ < 1)) {  // At 1, a blob of zeros would pass for any other.
    fail(ErrorKind::kUsage, "--tolerance takes a share from 0 to below 1, such as 0.001, but got {}", tolerance_);
  }
  if (options_.verify && device.device == Device::kReference && !was_changed_by_fusion(model_)) {
    throw Error(ErrorKind::kModel,
                "--verify would compare the reference with itself, which cannot fail; choose another --device",
                {model_.files().main()});
  }
  const std::vector<OutputInfo> outputs = model_.outputs();
  const auto require_inner_blobs = [&](const std::string& request) {
    if (!model_.is_stored()) return;
    throw Error(
        ErrorKind::kModel,
        fmt::format("{}, but a .netc file keeps only its outputs ({}); give the prototxt and caffemodel instead",
                    request, list_names(outputs)),
        {model_.files().main()});
  };
  if (!options_.dump.empty()) require_inner_blobs("--dump-blobs writes every blob");
  const std::vector<std::string> blobs = blob_names(model_);
  for (const std::string& assignment : options_.expectations) {
    const auto [blob, file] = split_assignment(blobs, assignment, "--expect takes BLOB=FILE.npy");
    if (find_output(outputs, blob) == std::ssize(outputs)) {
      require_inner_blobs(fmt::format("--expect names '{}'", blob));
      if (!std::ranges::binary_search(blobs, blob)) {
        fail(ErrorKind::kModel, "--expect names '{}', which is no blob that the run computes; its outputs are {}", blob,
             list_names(outputs));
      }
    }
    expectations_.push_back({blob, file, read_npy(file)});
    if (!has_finite_value(expectations_.back().values)) {
      throw Error(ErrorKind::kInput,
                  "it holds no finite value, so --expect would check nothing; record it from a run that gives numbers",
                  {file});
    }
  }
}

Paths Verifier::files() const {
  Paths paths(expectations_.size());
  std::ranges::transform(expectations_, paths.begin(), &Expectation::file);
  return paths;
}

VerifyReport Verifier::check(const Session& session, std::span<const Tensor> inputs, std::span<const Tensor> outputs,
                             const Paths& sources, FileSet& results) const {
  const ObservedRun run{Engine::backend_of(session), inputs, outputs};
  VerifyReport report{.tolerance = tolerance_};
  if (!options_.dump.empty()) {
    const ModelData exposed = model_.reload(blob_names(model_), model_.fusion().has_value());
    Runner runner(exposed.graph(), run.backend);
    // They help most when a check fails, but a failed run must not replace an earlier one's.
    std::error_code absent;
    const bool is_empty = std::filesystem::is_empty(options_.dump, absent) || absent;
    FileSet at_once;
    report.dumped_blobs = std::ssize(
        add_output_files(is_empty ? at_once : results, options_.dump, exposed.outputs(), runner.run(inputs), sources));
    at_once.commit();
  }
  if (options_.check_finite) report.finite_blobs = check_finite(plain_graph(), run);
  if (options_.verify) {
    report.agreement = verify_run(plain_graph(), model_.fusion().has_value(), run, tolerance_);
    if (model_.is_stored() && model_.provenance().fused) {
      report.agreement->notes.emplace_back(
          "this .netc file is fused, and so the reference was too; to check the fusion, give the prototxt and "
          "caffemodel");
    }
  }
  report.expectations = check_expectations(run);
  return report;
}

Graph Verifier::plain_graph() const { return (model_.fusion() ? model_.reload({}, false) : model_).graph(); }

std::vector<MetExpectation> Verifier::check_expectations(const ObservedRun& run) const {
  if (expectations_.empty()) return {};
  std::vector<OutputInfo> blobs;
  std::vector<Tensor> marks;
  const auto add_outputs = [&](const ModelData& model) {
    std::ranges::copy(model.outputs(), std::back_inserter(blobs));
    const std::vector<Tensor> by_value = mark_positions(model.graph(), run.inputs);
    for (const Port& output : model.graph().outputs) marks.push_back(by_value[output.value]);
  };
  add_outputs(model_);
  std::vector<Tensor> values(run.outputs.begin(), run.outputs.end());
  std::vector<std::string> inner;
  for (const Expectation& expectation : expectations_) {
    if (find_output(blobs, expectation.blob) == std::ssize(blobs)) inner.push_back(expectation.blob);
  }
  std::optional<Runner> runner;  // Holds the values of the inner blobs.
  if (!inner.empty()) {
    const ModelData exposed = model_.reload(inner, model_.fusion().has_value());
    add_outputs(exposed);
    std::ranges::copy(runner.emplace(exposed.graph(), run.backend).run(run.inputs), std::back_inserter(values));
  }

  std::vector<MetExpectation> met;
  for (const auto& [blob, file, expected] : expectations_) {
    const Index index = find_output(blobs, blob);
    const Difference difference = blobs[index].kind == OutputKind::kDetections
                                      ? compare_detections(values[index], expected, tolerance_)
                                      : compare(values[index], expected, marks[index]);
    if (difference.error > tolerance_) {
      throw Error(ErrorKind::kInput,
                  fmt::format("the blob '{}' differs: it has {}", blob, describe_excess(difference, tolerance_)),
                  {file});
    }
    met.push_back({blob, file, difference.error});
  }
  return met;
}

}  // namespace netc
