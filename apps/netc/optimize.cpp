#include "optimize/optimize.h"

#include <algorithm>

#include "commands.h"
#include "common/console.h"
#include "common/json.h"
#include "common/result_files.h"
#include "describe.h"

namespace netc::app {
namespace {

std::string in_percent(double share) { return fmt::format("{:.{}f}%", 100 * share, share < 0.001 ? 3 : 1); }

TableRow cost_row(const std::string& what, Index before, Index after, std::string (*spell)(Index)) {
  return {what, spell(before), spell(after),
          before > 0 ? in_percent(static_cast<double>(after) / static_cast<double>(before)) : ""};
}

TableRow change_row(const OutputDeviation& change, const OutputInfo& output) {
  const bool detects = output.kind == OutputKind::kDetections;
  std::string remark = detects ? "no boxes to compare" : "";
  if (change.predictions > 0)
    remark = fmt::format("{} of {} {} agree", change.same_predictions, change.predictions,
                         detects ? "boxes" : "top classes");
  if (change.other_shapes > 0) remark = "another shape in " + count_of(change.other_shapes, "sample");
  return {change.name, fmt::format("{:.3g}", change.largest), in_percent(change.relative), remark};
}

std::string optimized_text(const OptimizedModel& result, const Samples& samples) {
  const auto& [model, before, after, changes, deviations, notes] = result;
  std::vector<TableRow> layers{{"layer", "method", "change of weights"}};
  for (const WeightChange& change : changes) layers.push_back({change.layer, change.method, in_percent(change.error)});
  const std::vector<TableRow> costs{{"", "before", "after", "share"},
                                    cost_row("size of weights", before.weight_bytes, after.weight_bytes, in_units),
                                    cost_row("multiply-adds", before.multiply_adds, after.multiply_adds, grouped)};
  std::vector<TableRow> outputs{{"output", "largest change", "relative change", ""}};
  std::ranges::transform(deviations, model.outputs(), std::back_inserter(outputs), change_row);
  return fmt::format("{}{}\n{}measured on {}{}\n", layers.size() > 1 ? format_table(layers, "<<>") + '\n' : "",
                     format_table(costs, "<>>>"), format_table(outputs, "<>><"),
                     count_of(samples.size(), samples.are_random() ? "random input" : "sample"),
                     samples.are_random() ? ", which say little of real ones; give those with --sample" : "");
}

std::string optimized_json(const OptimizedModel& result, const Samples& samples, const std::string& file) {
  const auto cost_json = [](const ModelCost& cost) {
    return Json{{"weight_bytes", cost.weight_bytes}, {"multiply_adds", cost.multiply_adds}};
  };
  Json layers = Json::array();
  for (const WeightChange& change : result.layers)
    layers.push_back({{"name", change.layer}, {"method", change.method}, {"weight_change", change.error}});
  Json outputs = Json::array();
  for (const OutputDeviation& change : result.outputs) {
    outputs.push_back({{"name", change.name},
                       {"largest_change", change.largest},
                       {"relative_change", change.relative},
                       {"answers", change.predictions},
                       {"same_answers", change.same_predictions},
                       {"other_shapes", change.other_shapes}});
  }
  return json_text({{"layers", layers},
                    {"before", cost_json(result.before)},
                    {"after", cost_json(result.after)},
                    {"samples", samples.size()},
                    {"random_input", samples.are_random()},
                    {"outputs", outputs},
                    {"file", file}});
}

}  // namespace

bool run_optimize(const Arguments& arguments) {
  check_methods(arguments.methods, arguments.options);
  const Model model = load_to_write(arguments);
  const Samples samples(model, arguments.samples, arguments.layout, "--sample");
  const std::filesystem::path output = output_path(arguments, "-optimized.netc");
  Paths sources = samples.files();
  std::ranges::copy(internals(model).sources(), std::back_inserter(sources));
  ResultFiles(std::move(sources), arguments.json).claim(output, ".netc");

  const OptimizedModel result = optimize(model, arguments.methods, samples);
  result.model.save(output);
  std::ranges::for_each(result.notes, log_note);
  print(arguments.json ? optimized_json(result, samples, output)
                       : optimized_text(result, samples) + wrote_line(output));
  return true;
}

}  // namespace netc::app
