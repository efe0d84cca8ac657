#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compare/output_change.h"
#include "compare/samples.h"

namespace netc {

struct PrecisionOptions {
  SessionOptions device;      // With the precision that is compared with fp32.
  std::optional<int> repeat;  // The timed runs of each sample in each. Default: enough for a steady median.
  float threshold = kPictureThreshold;
  std::function<void(Index done)> on_progress = [](Index) {};
};

struct PrecisionTime {
  std::string device;
  Precision precision{};  // The one in effect.
  double ms = 0;          // The mean over the samples of each one's median, so that all count alike.
};

struct PrecisionChange : OutputChange {
  std::vector<Index> changed_samples;  // Those that have another prediction.
};

struct PrecisionComparison {
  PrecisionTime fp32;
  PrecisionTime lower;
  Index timed_runs = 0;  // In each.
  std::vector<PrecisionChange> outputs;

  double speed_up() const { return fp32.ms / lower.ms; }
};

// Runs each sample in fp32 and in the lower precision, on the same device.
PrecisionComparison compare_precisions(const Model& model, const Samples& samples, const PrecisionOptions& options);

}  // namespace netc
