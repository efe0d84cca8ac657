
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/console.h"
#include "report.h"

namespace netc::app {
namespace {

struct LayerPass {
  const LayerBenchmark& layer;
  std::string direction;
  const PassTime& pass;
};

std::vector<LayerPass> passes_of(const Benchmark& benchmark) {
  std::vector<LayerPass> passes;
  for (const LayerBenchmark& layer : benchmark.layers) {
    passes.push_back({layer, "forward", layer.forward});
    if (layer.backward) passes.push_back({layer, "backward", *layer.backward});
  }
  return passes;
}

double billions_a_second(double count, const PassTime& pass) { return 1e-6 * share_of(count, pass.time.ms); }

const char* bound_name(const RooflinePoint& point) { return point.is_bound_by_memory ? "memory" : "arithmetic"; }

TableRow pass_row(const LayerPass& each, bool has_peaks) {
  const auto& [layer, direction, pass] = each;
  TableRow row{layer.name, layer.type, direction, fmt::format("{:.4f}", pass.time.ms),
               pass.operations > 0 ? fmt::format("{:.1f}", billions_a_second(pass.operations, pass)) : ""};
  if (pass.point) {
    row.insert(row.end(), {fmt::format("{:.1f}", billions_a_second(pass.point->bytes, pass)),
                           fmt::format("{:.0f}%", 100 * pass.point->peak_share), bound_name(*pass.point)});
  } else if (has_peaks) {
    row.resize(row.size() + 3);
  }
  row.push_back(direction == "forward" && !layer.shape.empty() ? to_string(layer.shape) : "");
  row.push_back(pass.time.kernels.empty() ? "(no work)" : kernels_text(pass.time));
  if (!has_peaks) row.push_back(fmt::format("{}", fmt::join(pass.time.fused, ", ")));
  return row;
}

Json pass_json(const PassTime& pass) {
  Json fields{{"ms", pass.time.ms},
              {"gflops", billions_a_second(pass.operations, pass)},
              {"kernel", kernel_names(pass.time)},
              {"fused", pass.time.fused}};
  if (const std::optional<RooflinePoint>& point = pass.point) {
    fields.update({{"gbps", billions_a_second(point->bytes, pass)},
                   {"peak_share", point->peak_share},
                   {"bound", bound_name(*point)},
                   {"operations", point->operations},
                   {"bytes", point->bytes}});
  }
  return fields;
}

}  // namespace

std::string benchmark_text(const Benchmark& benchmark) {
  const std::optional<Peaks>& peaks = benchmark.peaks;
  TableRow heading{"layer", "type", "pass", "ms", "GFLOP/s"};
  if (peaks) heading.insert(heading.end(), {"GB/s", "of peak", "bound by"});
  heading.insert(heading.end(), {"output", "kernel"});
  if (!peaks) heading.emplace_back("fused with");
  std::vector<TableRow> rows{heading};
  std::vector<LayerTime> typed;
  for (const LayerPass& each : passes_of(benchmark)) {
    if (!peaks && each.pass.time.kernels.empty()) continue;  // It is fused with another.
    rows.push_back(pass_row(each, peaks.has_value()));
    typed.push_back(each.pass.time);
    typed.back().type = each.layer.type + (benchmark.backward_ms ? " " + each.direction : "");
  }
  std::string text = format_table(rows, peaks ? "<<<>>>><<<" : "<<<>><<<") + '\n';
  if (benchmark.layers.size() > 1) text += types_text(typed) + '\n';
  text += fmt::format("forward {:.3f} ms", benchmark.forward_ms);
  if (benchmark.backward_ms) text += fmt::format(", backward {:.3f} ms", *benchmark.backward_ms);
  if (!peaks) return text + '\n';
  const std::string int16 = peaks->int16_gflops ? fmt::format(" ({:.1f} in int16)", *peaks->int16_gflops) : "";
  return text + fmt::format("\nmeasured peaks: {:.1f} GFLOP/s{}, {:.1f} GB/s from cache, {:.1f} GB/s from memory\n",
                            peaks->gflops, int16, peaks->bandwidths.front().gbps, peaks->bandwidths.back().gbps);
}

std::string benchmark_csv(const Benchmark& benchmark) {
  std::string text = "name,type,pass,ms,gflops,gbps,peak_share,bound,shape,kernel\n";
  for (const auto& [layer, direction, pass] : passes_of(benchmark)) {
    const std::string under_roof = pass.point
                                       ? fmt::format("{:.3f},{:.6f},{}", billions_a_second(pass.point->bytes, pass),
                                                     pass.point->peak_share, bound_name(*pass.point))
                                       : ",,";
    text += fmt::format("{},{},{},{:.6f},{:.3f},{},{},{}\n", csv_cell(layer.name), csv_cell(layer.type), direction,
                        pass.time.ms, billions_a_second(pass.operations, pass), under_roof,
                        csv_cell(layer.shape.empty() ? "" : to_string(layer.shape)), csv_cell(kernel_names(pass.time)));
  }
  return text;
}

Json benchmark_json(const Benchmark& benchmark) {
  Json document{{"forward_ms", benchmark.forward_ms}};
  if (benchmark.backward_ms) document["backward_ms"] = *benchmark.backward_ms;
  if (const std::optional<Peaks>& peaks = benchmark.peaks) {
    Json ladder = Json::array();
    for (const Bandwidth& step : peaks->bandwidths) ladder.push_back({{"bytes", step.bytes}, {"gbps", step.gbps}});
    document["peak"] = {{"gflops", peaks->gflops}, {"bandwidths", ladder}};
    if (peaks->int16_gflops) document["peak"]["int16_gflops"] = *peaks->int16_gflops;
  }
  document["notes"] = benchmark.notes;
  Json& layers = document["layers"] = Json::array();
  for (const LayerBenchmark& layer : benchmark.layers) {
    layers.push_back({{"name", layer.name},
                      {"type", layer.type},
                      {"ms", layer.ms()},
                      {"kernel", kernel_names(layer.forward.time)},
                      {"shape", layer.shape},
                      {"forward", pass_json(layer.forward)}});
    if (benchmark.backward_ms) layers.back()["backward"] = layer.backward ? pass_json(*layer.backward) : Json();
  }
  return document;
}

}  // namespace netc::app
