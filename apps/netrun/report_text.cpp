#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "benchmark_report.h"
#include "common/console.h"
#include "common/table.h"
#include "proof_report.h"
#include "report.h"
#include "summary_text.h"

namespace netc::app {
namespace {

std::string speed_text(Index multiply_adds, double ms) {
  return multiply_adds > 0 ? fmt::format("{:.1f}", gflops(multiply_adds, ms)) : "";
}

std::string profile_text(const std::vector<LayerTime>& layers) {
  const double total = total_ms(layers);
  Index multiply_adds = 0;
  std::vector<TableRow> rows{{"layer", "type", "ms", "share", "GFLOP/s", "output", "kernel", "fused with"}};
  for (const LayerTime& layer : layers) {
    multiply_adds += layer.multiply_adds;
    rows.push_back({layer.name, layer.type, fmt::format("{:.4f}", layer.ms),
                    fmt::format("{:.1f}%", 100 * share_of(layer.ms, total)), speed_text(layer.multiply_adds, layer.ms),
                    to_string(layer.shape), kernels_text(layer), fmt::format("{}", fmt::join(layer.fused, ", "))});
  }
  rows.push_back({"total", "", fmt::format("{:.4f}", total), "", speed_text(multiply_adds, total)});
  return format_table(rows, "<<>>><<<");
}

std::string latency_text(const Report& report) {
  const TimeSummary& ms = report.latency_ms;
  const std::string times = report.repeat == 1
                                ? fmt::format("{:.3f} ms for one run", ms.median)
                                : fmt::format("median {:.3f} ms, min {:.3f} ms, p90 {:.3f} ms over {} runs", ms.median,
                                              ms.min, ms.p90, report.repeat);
  const std::optional<Builds>& builds = report.builds;
  const std::string building =
      builds ? fmt::format("building took {:.1f} ms: {} from source, {} from the cache\n", 1000 * builds->seconds,
                           count_of(builds->from_source, "program"), builds->from_cache)
             : "";
  return fmt::format("{}: {}; loaded in {:.1f} ms\n{}", report.device, times, report.load_ms, building);
}

}  // namespace

std::string report_text(const Report& report) {
  std::string text;
  for (std::size_t i = 0; i < report.outputs.size(); ++i) {
    const Summary& output = report.outputs[i];
    const std::string file = report.files.empty() ? "" : "  written to " + printable(report.files[i].native());
    text += fmt::format("{}  {}{}\n{}", bold(printable(output.name)), to_string(output.shape), file,
                        summary_text(output, !report.pictures.empty()));
  }
  if (const std::string proof = proof_text(report.proof); !proof.empty()) text += "\n" + proof;
  if (report.layers) text += "\n" + profile_text(*report.layers) + "\n" + types_text(*report.layers);
  if (report.benchmark) return benchmark_text(*report.benchmark) + latency_text(report);
  if (report.timed) text += "\n" + latency_text(report);
  return text;
}

std::string profile_csv(const std::vector<LayerTime>& layers) {
  const double total = total_ms(layers);
  std::string text = "name,type,ms,share,gflops,shape,kernel,fused\n";
  for (const LayerTime& layer : layers) {
    text +=
        fmt::format("{},{},{:.6f},{:.6f},{:.3f},{},{},{}\n", csv_cell(layer.name), csv_cell(layer.type), layer.ms,
                    share_of(layer.ms, total), gflops(layer.multiply_adds, layer.ms), csv_cell(to_string(layer.shape)),
                    csv_cell(kernel_names(layer)), csv_cell(fmt::format("{}", fmt::join(layer.fused, ", "))));
  }
  return text;
}

std::string kernels_text(const LayerTime& layer) {
  if (layer.kernels.size() == 1) return layer.kernels.front().name;
  std::vector<std::string> parts;
  parts.reserve(layer.kernels.size());
  for (const KernelTime& kernel : layer.kernels) {
    parts.push_back(fmt::format("{} {:.0f}%", kernel.name, 100 * share_of(kernel.ms, layer.ms)));
  }
  return fmt::format("{}", fmt::join(parts, " + "));
}

std::string types_text(const std::vector<LayerTime>& layers) {
  const double total = total_ms(layers);
  std::vector<TableRow> rows{{"type", "layers", "ms", "share", "GFLOP/s"}};
  for (const TypeTime& sum : times_by_type(layers)) {
    rows.push_back({sum.type, std::to_string(sum.layers), fmt::format("{:.4f}", sum.ms),
                    fmt::format("{:.1f}%", 100 * share_of(sum.ms, total)), speed_text(sum.multiply_adds, sum.ms)});
  }
  return format_table(rows, "<>>>>");
}

// A spreadsheet would take a text that starts with one of these signs for a formula.
std::string csv_cell(std::string_view text) {
  std::string cell = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char letter : printable(text)) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string kernel_names(const LayerTime& layer) {
  std::string names;
  for (const KernelTime& kernel : layer.kernels) names += (names.empty() ? "" : " + ") + kernel.name;
  return names;
}

}  // namespace netc::app
