#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "common/json.h"
#include "inference/input_files.h"
#include "jobs/result_json.h"
#include "verify/verifier.h"

namespace netc::app {

struct Report {
  std::string device;
  Precision precision{};  // The one in effect.
  bool timed = false;     // Whether the user asked for times.
  int warmup = 0;
  int repeat = 0;
  bool random_input = false;
  double load_ms = 0;  // Reading the model and the inputs, and planning.
  std::optional<Builds> builds;
  TimeSummary latency_ms;
  std::span<const ImageInput> images;
  std::vector<Summary> outputs;
  Paths files;  // One for each output, if they were written.
  std::optional<std::vector<LayerTime>> layers;
  std::optional<Benchmark> benchmark;  // In place of the outputs and the layers.
  VerifyReport checks;
};

std::string report_text(const Report& report);
std::string report_json(const Report& report);

// An output, in a few indented lines.
std::string summary_text(const Summary& summary, bool of_image);

// An image's or a frame's, in one line.
std::string result_text(const InferenceResult& result);

// A line for each check that was made.
std::string verification_text(const VerifyReport& report);
// A field for each.
Json verification_json(const VerifyReport& report);

// Each has the layers, and then the sums for each type.
std::string profile_text(const std::vector<LayerTime>& layers);
Json profile_json(const std::vector<LayerTime>& layers);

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

// From 0 to 1.
inline double share_of(double ms, double total) { return total > 0 ? ms / total : 0; }

// The text and the CSV have a row for each layer and direction.
std::string benchmark_text(const Benchmark& benchmark);
std::string benchmark_csv(const Benchmark& benchmark);
// The fields that it adds to a report.
Json benchmark_json(const Benchmark& benchmark);

}  // namespace netc::app
