#include <algorithm>

#include "steps.h"

namespace netc::app {
namespace {

NamedFile parse_top_diff(const Model& net, const std::string& assignment) {
  std::vector<std::string> blobs = names_of(net.outputs());
  for (const SourceLayer& layer : net.layers()) blobs.insert(blobs.end(), layer.outputs.begin(), layer.outputs.end());
  NamedFile diff = split_assignment(blobs, assignment, "--top-diff takes BLOB=FILE.npy");
  if (std::ranges::count(blobs, diff.name) == 0) {
    fail(ErrorKind::kInput, "--top-diff names '{}', which is no blob of the net; its outputs are {}", diff.name,
         list_names(net.outputs()));
  }
  return diff;
}

bool run_gradients(const Request& request) {
  const Arguments& arguments = request.arguments;
  const InputFiles files = open_inputs(request);
  std::vector<NamedFile> top_diffs(arguments.top_diffs.size());
  std::ranges::transform(arguments.top_diffs, top_diffs.begin(),
                         [&](const std::string& assignment) { return parse_top_diff(request.model, assignment); });
  const BackwardPass backward(request.model, top_diffs);
  const Paths sources = claim_results(request, files, backward.paths());
  Report report = start_report(request, files);
  std::vector<Tensor> inputs = files.load();
  const Model model = backward.model_for(inputs, arguments.layout, arguments.options.fuse);
  PreparedRun run(model, arguments.device_options, std::move(inputs));
  measure(request, files, run, report);
  for (Summary& gradient : std::span(report.outputs).subspan(backward.net_outputs())) {  // It has no classes.
    gradient.classifies = false;
    gradient.top.clear();
  }

  FileSet results;
  if (!arguments.output_dir.empty())
    report.files = backward.add_files(results, arguments.output_dir, model.outputs(), run.outputs(), sources);
  finish(request, run, results, report);
  return true;
}

}  // namespace

Mode gradients_mode() {
  return {"--top-diff", {"--input", "--output-dir", kTimingGroup, kGradientGroup}, run_gradients};
}

}  // namespace netc::app
