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

TableRow change_row(const OutputChange& change) {
  const char* noun = change.output.kind == OutputKind::kDetections ? "boxes" : "top classes";
  const std::string remark =
      change.other_shapes > 0 ? fmt::format("another shape in {}", count_of(change.other_shapes, "sample"))
      : change.answers > 0    ? fmt::format("{} of {} {} agree", change.same_answers, change.answers, noun)
      : change.output.kind == OutputKind::kDetections ? "no boxes to compare"
                                                      : "";
  return {change.output.name, fmt::format("{:.3g}", change.deviation.largest()),
          in_percent(change.deviation.relative()), remark};
}

std::string optimized_text(const ModelCost& before, const Optimized& result, const Samples& samples) {
  std::vector<TableRow> layers{{"layer", "method", "change of weights"}};
  for (const WeightChange& change : result.report.changes)
    layers.push_back({change.layer, change.method, in_percent(change.error)});
  const ModelCost after = cost_of(result.model);
  const std::vector<TableRow> costs{{"", "before", "after", "share"},
                                    cost_row("size of weights", before.weight_bytes, after.weight_bytes, in_units),
                                    cost_row("multiply-adds", before.multiply_adds, after.multiply_adds, grouped)};
  std::vector<TableRow> outputs{{"output", "largest change", "relative change", ""}};
  std::ranges::transform(result.outputs, std::back_inserter(outputs), change_row);
  return fmt::format("{}{}\n{}measured on {}{}\n", layers.size() > 1 ? format_table(layers, "<<>") + '\n' : "",
                     format_table(costs, "<>>>"), format_table(outputs, "<>><"),
                     count_of(samples.size(), samples.are_random() ? "random input" : "sample"),
                     samples.are_random() ? ", which say little of real ones; give those with --sample" : "");
}

Json optimized_json(const ModelCost& before, const Optimized& result, const Samples& samples) {
  const auto cost_json = [](const ModelCost& cost) {
    return Json{{"weight_bytes", cost.weight_bytes}, {"multiply_adds", cost.multiply_adds}};
  };
  Json layers = Json::array();
  for (const WeightChange& change : result.report.changes)
    layers.push_back({{"name", change.layer}, {"method", change.method}, {"weight_change", change.error}});
  Json outputs = Json::array();
  for (const OutputChange& change : result.outputs) {
    outputs.push_back({{"name", change.output.name},
                       {"largest_change", change.deviation.largest()},
                       {"relative_change", change.deviation.relative()},
                       {"answers", change.answers},
                       {"same_answers", change.same_answers},
                       {"other_shapes", change.other_shapes}});
  }
  return {
      {"layers", layers},          {"before", cost_json(before)},          {"after", cost_json(cost_of(result.model))},
      {"samples", samples.size()}, {"random_input", samples.are_random()}, {"outputs", outputs}};
}

}  // namespace

bool run_optimize(const Arguments& arguments) {
  if (arguments.shrink.spell().empty())
    fail(ErrorKind::kUsage, "say what to change, with --low-rank, --prune or --weights; none is a default");
  if (!arguments.options.fuse) fail(ErrorKind::kUsage, "netc optimize works on fused weights; leave out --no-fuse");
  const Model model = load_to_write(arguments);
  const Samples samples(model, arguments.samples, arguments.layout);
  const std::filesystem::path output = output_path(arguments, "-optimized.netc");
  Paths sources = samples.files();
  std::ranges::copy(internals(model).sources(), std::back_inserter(sources));
  ResultFiles(std::move(sources), arguments.json).claim(output, ".netc");

  const Optimized result = optimize(model, arguments.shrink, samples);
  result.model.save(output);
  std::ranges::for_each(result.report.notes, log_note);
  if (arguments.json) {
    Json document = optimized_json(cost_of(model), result, samples);
    document["file"] = output.native();
    print(json_text(document));
  } else {
    print(optimized_text(cost_of(model), result, samples) + wrote_line(output));
  }
  return true;
}

}  // namespace netc::app
