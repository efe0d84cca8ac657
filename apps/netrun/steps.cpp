#include "steps.h"

#include <algorithm>

#include "api/file_kind.h"
#include "common/console.h"
#include "common/result_files.h"
#include "files.h"

namespace netc::app {
namespace {

void require_extension(std::string_view option, const std::filesystem::path& path, std::string_view extension) {
  if (path.empty() || is_standard_output(path) || lower_extension(path) == extension) return;
  fail(ErrorKind::kUsage, "{} takes a name that ends in {}, but got '{}'", option, extension, path.native());
}

void require_every_file(const std::vector<InputInfo>& inputs, const Paths& paths) {
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (!inputs[i].needed || !paths[i].empty()) continue;
    fail(ErrorKind::kInput,
         "no file was given for the input '{}' ({}); give an image, .npy or .bin file for each input, choose outputs "
         "that do not need it with --output-blob, or give none and use --repeat or --profile to time the net on random "
         "values",
         inputs[i].name, to_string(inputs[i].shape));
  }
}

}  // namespace

void refuse_image_options(const Arguments& arguments) {
  if (!preprocesses(arguments.options.pictures) && arguments.draw.empty()) return;
  fail(ErrorKind::kUsage, "{} applies to images, and none was given; tensors are fed as they are",
       arguments.draw.empty() ? "preprocessing (--mean, --scale, --color, --resize)" : "--draw");
}

InputFiles open_inputs(const Request& request) {
  const Arguments& arguments = request.arguments;
  InputFiles files(request.model, assign_inputs(request.model.inputs(), request.inputs, arguments.named_inputs),
                   arguments.layout);
  if (files.images().empty()) refuse_image_options(arguments);
  return files;
}

Paths claim_results(const Request& request, const InputFiles& files, Paths others) {
  const Arguments& arguments = request.arguments;
  std::ranges::copy(internals(request.model).sources(), std::back_inserter(others));
  std::ranges::copy(files.paths(), std::back_inserter(others));
  require_extension("--draw", arguments.draw, ".png");
  require_extension("--roofline", arguments.roofline, ".svg");
  ResultFiles results(others, arguments.json);
  results.claim(arguments.draw, ".png");
  results.claim(arguments.roofline, ".svg");
  results.claim(arguments.trace, ".json");
  results.claim(arguments.profile_csv, ".csv");
  return others;
}

Report start_report(const Request& request, const InputFiles& files) {
  const Arguments& arguments = request.arguments;
  const bool random_input = arguments.runs_without_input() &&
                            std::ranges::all_of(files.paths(), &std::filesystem::path::empty) &&
                            std::ranges::any_of(request.model.inputs(), &InputInfo::needed);
  if (!random_input) require_every_file(request.model.inputs(), files.paths());
  const int least_warmup = arguments.device_options.tune ? 1 : 0;  // Tuning happens in the first run.
  return {.timed = arguments.wants_timing(),
          .warmup = std::max(arguments.warmup.value_or(arguments.wants_timing() ? 1 : 0), least_warmup),
          .repeat = arguments.repeat.value_or(1),
          .random_input = random_input,
          .images = files.images()};
}

void measure(const Request& request, PreparedRun& run, Report& report) {
  if (report.random_input) log_note(kRandomInputNote);
  std::ranges::for_each(unapplied_choices(request.model.layers()), log_note);
  report.load_ms = 1000 * seconds_since(request.start);
  report.device = run.session().device();
  report.precision = run.session().precision();
  std::optional<Placement> placement;
  for (const auto& [input, file, preprocessor, image] : report.images) {
    log_note(
        fmt::format("{} ({}x{}): {}", file.native(), image.size.width, image.size.height, preprocessor.describe()));
    if (!placement) placement = preprocessor.place(image.size);
  }
  log_detail(fmt::format("loaded in {:.1f} ms; running on {}", report.load_ms, report.device));

  report.latency_ms = run.time(report.warmup, report.repeat);
  internals(request.model).require_unchanged_weights();
  SummaryOptions options = request.arguments.summary;
  options.labels = request.model.labels();
  for (std::size_t i = 0; i < run.outputs().size(); ++i)
    report.outputs.push_back(summarize(run.session().model().outputs()[i], run.outputs()[i], options, placement));
}

void finish(const Request& request, const PreparedRun& run, FileSet& results, Report& report) {
  const Arguments& arguments = request.arguments;
  if (arguments.profile) {
    std::vector<LayerTime>& layers =
        report.layers.emplace(run.session().profile(run.inputs(), std::min(report.repeat, kMaxProfiledRuns)));
    if (!arguments.trace.empty()) results.add(arguments.trace, profile_trace(layers, report.device));
    sort_layers(layers, arguments.sort, &LayerTime::ms);
    if (!arguments.profile_csv.empty()) results.add(arguments.profile_csv, profile_csv(layers));
  }
  report.builds = run.builds();
  internals(request.model).require_unchanged_weights();
  results.commit();
  print(arguments.json ? report_json(report) : report_text(report));
}

}  // namespace netc::app
