#include "api/gradients.h"
#include "api/assignment.h"
#include "inference/gradient_files.h"
#include "steps.h"

namespace netc::app {

bool run_gradients(const Request& request) {
  const Arguments& arguments = request.arguments;
  const Model& net = request.model;
  const InputFiles files = open_inputs(request);
  std::vector<std::string> blobs = names_of(net.outputs());
  for (const SourceLayer& layer : net.layers()) blobs.insert(blobs.end(), layer.outputs.begin(), layer.outputs.end());
  BackwardOptions backward;
  Paths diff_files;
  for (const std::string& assignment : arguments.top_diffs) {
    const auto [blob, file] = split_assignment(blobs, assignment, "--top-diff takes BLOB=FILE.npy");
    backward.top_diffs.push_back(blob);
    diff_files.emplace_back(file);
  }
  const Paths sources = claim_results(request, files, diff_files);
  Report report = start_report(request, files);
  std::vector<Tensor> inputs = files.load();
  backward.input_shapes = shapes_of(inputs);
  const auto [model, first_gradient] =
      within({internals(net).files().main()}, [&] { return both_passes(net, backward, arguments.options.fuse); });
  for (std::size_t i = 0; i < diff_files.size(); ++i) {
    const InputInfo blob{backward.top_diffs[i], model.inputs()[inputs.size()].shape};
    inputs.push_back(read_top_diff(diff_files[i], blob, arguments.layout));
  }
  PreparedRun run(model, arguments.device_options, std::move(inputs));
  measure(request, run, report);
  for (Summary& gradient : std::span(report.outputs).subspan(first_gradient)) {  // It has no classes.
    gradient.classifies = false;
    gradient.top.clear();
  }

  FileSet results;
  if (const std::filesystem::path& folder = arguments.output_dir; !folder.empty()) {
    const auto split = model.outputs().begin() + static_cast<Index>(first_gradient);
    const Paths diffs = add_gradient_files(results, folder, {split, model.outputs().end()},
                                           std::span(run.outputs()).subspan(first_gradient), sources);
    report.files = add_output_files(results, folder, {model.outputs().begin(), split}, run.outputs(), sources);
    report.files.insert(report.files.end(), diffs.begin(), diffs.end());
  }
  finish(request, run, results, report);
  return true;
}

}  // namespace netc::app
