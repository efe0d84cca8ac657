#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/console.h"
#include "common/table.h"
#include "report.h"

namespace netc::app {
namespace {

// The line that closes a list which was cut short.
std::string more(Index total, std::size_t shown, std::string_view noun) {
  const Index rest = total - static_cast<Index>(shown);
  return rest > 0 ? fmt::format("  and {}\n", count_of(rest, fmt::format("more {}", noun))) : "";
}

std::string detections_text(const std::vector<Detection>& detections) {
  if (detections.empty()) return "  no detections\n";
  const auto shown = std::span(detections).first(std::min<std::size_t>(detections.size(), 5));
  std::string text;
  for (const Detection& found : shown) {
    text += fmt::format("  image {}  label {}  score {:.4f}  box {:.4f}\n", found.image, found.label, found.score,
                        fmt::join(found.box, " "));
  }
  return text + more(std::ssize(detections), shown.size(), "detection");
}

std::string top_text(const Summary& summary) {
  std::string text;
  for (std::size_t item = 0; item < summary.top.size(); ++item) {
    std::vector<std::string> classes;
    for (const ClassScore& entry : summary.top[item]) {
      classes.push_back(fmt::format("{} ({:.4g})", entry.index, entry.score));
    }
    text += fmt::format("  {}{}: {}\n", summary.shape[0] > 1 ? fmt::format("item {}, ", item) : "",
                        summary.kind == OutputKind::kProbabilities ? "top classes" : "largest at",
                        fmt::join(classes, ", "));
  }
  return summary.top.empty() ? "" : text + more(summary.shape[0], summary.top.size(), "item");
}

std::string values_text(const Summary& summary) {
  const Index count = element_count(summary.shape);
  if (count == 0) return "  no values\n";
  const bool all_shown = count == std::ssize(summary.first_values);
  std::string text = fmt::format("  values: {:.5g}{}\n", fmt::join(summary.first_values, " "), all_shown ? "" : " ...");
  if (all_shown) return text;
  if (summary.not_finite < count) {
    text += fmt::format("  min {:.5g}, mean {:.5g}, max {:.5g}\n", summary.min, summary.mean, summary.max);
  }
  return text + top_text(summary);
}

std::string summary_text(const Summary& summary) {
  const std::string warning =
      summary.not_finite > 0 ? fmt::format("  {} NaN or infinite\n", count_of(summary.not_finite, "value")) : "";
  if (summary.kind == OutputKind::kDetections) return detections_text(summary.detections) + warning;
  if (summary.kind == OutputKind::kProbabilities && !summary.top.empty()) return top_text(summary);
  return values_text(summary) + warning;
}

std::string speed_text(Index multiply_adds, double ms) {
  return multiply_adds > 0 ? fmt::format("{:.1f}", gflops(multiply_adds, ms)) : "";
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
  return fmt::format("{}: {}; loaded in {:.1f} ms\n", report.device, times, report.load_ms);
}

}  // namespace

std::string report_text(const Report& report) {
  std::string text;
  for (std::size_t i = 0; i < report.outputs.size(); ++i) {
    const Summary& output = report.outputs[i];
    const std::string file = report.files.empty() ? "" : "  written to " + printable(report.files[i].native());
    text += fmt::format("{}  {}{}\n{}", printable(output.name), to_string(output.shape), file, summary_text(output));
  }
  if (report.layers) text += "\n" + profile_text(*report.layers);
  if (report.timed) text += "\n" + latency_text(report);
  return text;
}

}  // namespace netc::app
