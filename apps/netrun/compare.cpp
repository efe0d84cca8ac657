#include "api/assignment.h"
#include "api/device.h"
#include "api/image_settings.h"
#include "common/console.h"
#include "compare/precisions.h"
#include "steps.h"

namespace netc::app {
namespace {

Samples open_samples(const Request& request) {
  const Arguments& arguments = request.arguments;
  const std::vector<InputInfo>& inputs = request.model.inputs();
  std::vector<std::string> places(request.inputs.begin(), request.inputs.end());
  for (const std::string& assignment : arguments.named_inputs) {
    input_index(inputs, split_assignment(names_of(inputs), assignment, "-i takes NAME=FILE").name);  // Or throws.
    places.push_back(assignment);
  }
  if (places.empty()) {
    fail(ErrorKind::kUsage,
         "--compare needs real inputs, as both the speed and the error depend on them; give images, a folder or a list "
         "of them, or .npy files");
  }
  return {request.model, places, arguments.layout, "-i"};
}

// What one prediction of the output is.
std::string_view answers_name(const OutputChange& change) {
  if (change.output.kind == OutputKind::kDetections) return "boxes";
  if (change.output.kind == OutputKind::kValues) return change.is_map ? "pixels' largest channels" : "largest values";
  return change.is_map ? "pixels' classes" : "top classes";
}

double changed_share(const OutputChange& change) {
  return share_of(static_cast<double>(change.changed_predictions()), static_cast<double>(change.predictions));
}

std::string change_text(const PrecisionChange& change, const Samples& samples) {
  constexpr std::size_t kMostNames = 3;
  const OutputKind kind = change.output.kind;
  std::string text = bold(printable(change.output.name)) + '\n';
  if (kind == OutputKind::kDetections && change.predictions == 0)
    return text + fmt::format("  no box scores {} in either; try a lower --threshold\n", change.threshold);
  if (kind != OutputKind::kClassMap) {
    text += fmt::format("  {}: {:.2g} relative, and at most {:.2g}\n",
                        kind == OutputKind::kDetections ? "error of the scores" : "error", change.deviation.relative(),
                        change.deviation.largest());
  }
  if (kind == OutputKind::kValues) text += fmt::format("  least cosine of an item: {:.7f}\n", change.least_cosine);
  if (change.other_shapes > 0)
    text += fmt::format("  not compared in {}, where the shapes differ\n", count_of(change.other_shapes, "sample"));
  if (change.predictions == 0) return text;

  text += fmt::format("  {} changed: {} of {} ({:.3g}%)", answers_name(change), change.changed_predictions(),
                      change.predictions, 100 * changed_share(change));
  const std::vector<Index>& changed = change.changed_samples;
  for (std::size_t i = 0; i < std::min(changed.size(), kMostNames); ++i)
    text += (i == 0 ? ", in " : ", ") + printable(samples.name(changed[i]));
  if (changed.size() > kMostNames) text += fmt::format(" and {} more", changed.size() - kMostNames);
  return text + '\n';
}

std::string comparison_text(const PrecisionComparison& comparison, const Samples& samples, Precision asked) {
  std::string text;
  for (const PrecisionChange& change : comparison.outputs) text += change_text(change, samples);
  const auto row = [](Precision precision, const PrecisionTime& time) {
    return TableRow{precision_name(precision), fmt::format("{:.3f}", time.ms), time.device};
  };
  const std::vector<TableRow> rows{
      {"precision", "ms a sample", "device"}, row(Precision::kFp32, comparison.fp32), row(asked, comparison.lower)};
  return fmt::format("{}\n{}\nspeed-up: {:.2f}x, over {} of each on {}\n", text, format_table(rows, "<><"),
                     comparison.speed_up(), count_of(comparison.timed_runs, "timed run"),
                     count_of(samples.size(), "sample"));
}

Json change_json(const PrecisionChange& change, const Samples& samples) {
  Json fields{{"name", change.output.name},
              {"relative_error", change.deviation.relative()},
              {"largest_error", change.deviation.largest()},
              {"other_shapes", change.other_shapes}};
  if (change.output.kind == OutputKind::kValues) fields["least_cosine"] = change.least_cosine;
  if (change.predictions == 0) return fields;
  fields["answers"] = {{"kind", answers_name(change)},
                       {"count", change.predictions},
                       {"changed", change.changed_predictions()},
                       {"changed_in", map_each(change.changed_samples, [&](Index i) { return samples.name(i); })}};
  return fields;
}

std::string comparison_json(const PrecisionComparison& comparison, const Samples& samples) {
  const auto time_json = [](const PrecisionTime& time) {
    return Json{{"device", time.device}, {"precision", precision_name(time.precision)}, {"ms", time.ms}};
  };
  Json document = time_json(comparison.lower);
  document.update({{"fp32", time_json(comparison.fp32)},
                   {"speed_up", comparison.speed_up()},
                   {"samples", samples.size()},
                   {"timed_runs", comparison.timed_runs}});
  for (const PrecisionChange& change : comparison.outputs) document["outputs"].push_back(change_json(change, samples));
  return json_text(document);
}

}  // namespace

bool run_comparison(const Request& request) {
  const Arguments& arguments = request.arguments;
  const Samples samples = open_samples(request);
  if (const std::optional<std::size_t> input = samples.first_image_input()) {
    log_note("each image: " + preprocessor_for(request.model, *input).describe());
  } else {
    refuse_image_options(arguments);
  }
  const PrecisionComparison comparison =
      compare_precisions(request.model, samples,
                         {.device = arguments.device_options,
                          .repeat = arguments.repeat,
                          .threshold = arguments.summary.threshold.value_or(kPictureThreshold),
                          .on_progress = [&](Index done) { show_progress(done, samples.size()); }});
  clear_progress();
  if (comparison.lower.precision == Precision::kFp32) log_note("this device has nothing quicker, so both ran in fp32");
  print(arguments.json ? comparison_json(comparison, samples)
                       : comparison_text(comparison, samples, arguments.device_options.precision));
  return true;
}

}  // namespace netc::app
