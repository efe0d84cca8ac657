#include <algorithm>
#include <cstdlib>

#include "common/console.h"
#include "inference/annotate.h"
#include "steps.h"

namespace netc::app {

bool run_inference(const Request& request) {
  const Arguments& arguments = request.arguments;
  const Model& model = request.model;
  const InputFiles files = open_inputs(request);
  std::optional<Verifier> verifier;
  if (arguments.checks.any()) verifier.emplace(model, arguments.checks, arguments.device_options);
  const Paths sources = claim_results(request, files, verifier ? verifier->files() : Paths());
  Report report = start_report(request, files);
  PreparedRun run(model, arguments.device_options, files);
  measure(request, run, report);

  FileSet results;
  Drawing drawing;
  if (!arguments.draw.empty()) {
    const ImageInput& image = files.images().front();
    drawing = annotate(image.file, image.preprocessor, model.outputs(), run.outputs(), report.outputs, model.labels());
    results.add(arguments.draw, drawing.png);
  }
  if (!arguments.output_dir.empty())
    report.files = add_output_files(results, arguments.output_dir, model.outputs(), run.outputs(), sources);
  if (verifier) {
    report.checks = verifier->check(run.session(), run.inputs(), run.outputs(), sources, results);
    std::ranges::for_each(report.checks.agreement.value_or(Agreement{}).notes, log_note);
  }
  finish(request, run, results, report);
  if (!arguments.draw.empty()) log_note(fmt::format("drew {} in {}", drawing.subject, arguments.draw.native()));
  std::exit(0);  // All is written, so a single run need not free its net piece by piece.
}

}  // namespace netc::app
