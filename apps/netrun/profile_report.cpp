#include "report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "benchmark/benchmark.h"
#include "common/console.h"

namespace netc::app {
namespace {

// A multiply-add counts as two operations.
double gflops(Index multiply_adds, double ms) { return 2e-6 * share_of(static_cast<double>(multiply_adds), ms); }

std::string speed_text(Index multiply_adds, double ms) {
  return multiply_adds > 0 ? fmt::format("{:.1f}", gflops(multiply_adds, ms)) : "";
}

}  // namespace

std::string profile_text(const std::vector<LayerTime>& layers) {
  const TypeTime total = total_time(layers);
  std::vector<TableRow> rows{{"layer", "type", "ms", "share", "GFLOP/s", "output", "kernel", "fused with"}};
  for (const LayerTime& layer : layers) {
    rows.push_back({layer.name, layer.type, fmt::format("{:.4f}", layer.ms),
                    fmt::format("{:.1f}%", 100 * share_of(layer.ms, total.ms)),
                    speed_text(layer.multiply_adds, layer.ms), to_string(layer.shape), kernels_text(layer),
                    fmt::format("{}", fmt::join(layer.fused, ", "))});
  }
  rows.push_back({"total", "", fmt::format("{:.4f}", total.ms), "", speed_text(total.multiply_adds, total.ms)});
  return format_table(rows, "<<>>><<<") + "\n" + types_text(layers);
}

Json profile_json(const std::vector<LayerTime>& layers) {
  const double total = total_time(layers).ms;
  Json list = Json::array();
  for (const LayerTime& layer : layers) {
    Json kernels = Json::array();
    for (const KernelTime& kernel : layer.kernels) {
      kernels.push_back({{"name", kernel.name}, {"ms", kernel.ms}});
    }
    list.push_back({{"name", layer.name},
                    {"type", layer.type},
                    {"ms", layer.ms},
                    {"kernel", kernel_names(layer)},
                    {"kernels", kernels},
                    {"share", share_of(layer.ms, total)},
                    {"gflops", gflops(layer.multiply_adds, layer.ms)},
                    {"shape", layer.shape},
                    {"fused", layer.fused}});
  }
  Json types = Json::array();
  for (const TypeTime& sum : times_by_type(layers)) {
    types.push_back({{"type", sum.type},
                     {"layers", sum.layers},
                     {"ms", sum.ms},
                     {"share", share_of(sum.ms, total)},
                     {"gflops", gflops(sum.multiply_adds, sum.ms)}});
  }
  return {{"layers", list}, {"types", types}};
}

std::string profile_trace(const std::vector<LayerTime>& layers, const std::string& device) {
  Json events = Json::array();
  events.push_back({{"name", "thread_name"}, {"ph", "M"}, {"pid", 1}, {"tid", 1}, {"args", {{"name", device}}}});
  // In whole nanoseconds, since a viewer drops a slice that rounding has pushed out of its parent.
  const auto add = [&](const std::string& name, const char* category, Index start, Index length) {
    events.push_back({{"name", name},
                      {"cat", category},
                      {"ph", "X"},
                      {"pid", 1},
                      {"tid", 1},
                      {"ts", static_cast<double>(start) / 1000},
                      {"dur", static_cast<double>(length) / 1000}});
  };
  const auto nanoseconds = [](const KernelTime& kernel) { return static_cast<Index>(kernel.ms * 1e6); };
  Index now = 0;
  for (const LayerTime& layer : layers) {
    Index length = 0;
    for (const KernelTime& kernel : layer.kernels) length += nanoseconds(kernel);
    add(layer.name, "layer", now, length);
    events.back()["args"] = {{"type", layer.type},
                             {"shape", to_string(layer.shape)},
                             {"gflops", gflops(layer.multiply_adds, layer.ms)},
                             {"fused", layer.fused}};
    for (const KernelTime& kernel : layer.kernels) {
      add(kernel.name, "kernel", now, nanoseconds(kernel));
      now += nanoseconds(kernel);
    }
  }
  return json_text({{"traceEvents", events}});
}

std::string profile_csv(const std::vector<LayerTime>& layers) {
  const double total = total_time(layers).ms;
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
  const double total = total_time(layers).ms;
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
