#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "jobs/jobs.h"
#include "verify/verifier.h"

namespace netc::app {

struct Report {
  std::string device;
  bool timed = false;  // Whether the user asked for times.
  int warmup = 0;
  int repeat = 0;
  bool random_input = false;
  double load_ms = 0;  // Reading the model and the inputs, and planning.
  std::optional<Builds> builds;
  TimeSummary latency_ms;
  std::vector<ImageInput> images;
  std::vector<Summary> outputs;
  Paths files;  // One for each output, if they were written.
  std::optional<std::vector<LayerTime>> layers;
  std::optional<Benchmark> benchmark;  // In place of the outputs and the layers.
  VerifyReport checks;
};

std::string report_text(const Report& report);
std::string report_json(const Report& report);

}  // namespace netc::app
