#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/summary.h"
#include "api/timing.h"
#include "benchmark/benchmark.h"
#include "netc/session.h"
#include "verify/proof.h"

namespace netc::app {

struct PictureReport {
  std::string input;
  std::filesystem::path file;
  Size size;
  std::string preprocessing;
};

struct Report {
  std::string device;
  bool timed = false;  // Whether the user asked for times.
  int warmup = 0;
  int repeat = 0;
  bool random_input = false;
  double load_ms = 0;  // Reading the model and the inputs, and planning.
  std::optional<Builds> builds;
  TimeSummary latency_ms;
  std::vector<PictureReport> pictures;
  std::vector<Summary> outputs;
  Paths files;  // One for each output, if they were written.
  std::optional<std::vector<LayerTime>> layers;
  std::optional<Benchmark> benchmark;  // In place of the outputs and the layers.
  Proof proof;
};

std::string report_text(const Report& report);
std::string report_json(const Report& report);

// The layers end to end, in Chrome's trace format.
std::string profile_trace(const std::vector<LayerTime>& layers, const std::string& device);
std::string profile_csv(const std::vector<LayerTime>& layers);

// Such as "pad + direct 3x3".
std::string kernel_names(const LayerTime& layer);
// The same with each one's share of the time.
std::string kernels_text(const LayerTime& layer);
// A table of the sums for each type.
std::string types_text(const std::vector<LayerTime>& layers);
std::string csv_cell(std::string_view text);

inline double total_ms(const std::vector<LayerTime>& layers) {
  double total = 0;
  for (const LayerTime& layer : layers) total += layer.ms;
  return total;
}

// From 0 to 1.
inline double share_of(double ms, double total) { return total > 0 ? ms / total : 0; }

// A multiply-add counts as two operations.
inline double gflops(Index multiply_adds, double ms) {
  return ms > 0 ? 2e-6 * static_cast<double>(multiply_adds) / ms : 0;
}

}  // namespace netc::app
