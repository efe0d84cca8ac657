#pragma once

#include <functional>
#include <vector>

namespace netc {

struct TimeSummary {
  double median = 0;
  double min = 0;
  double p90 = 0;
};

// Takes at least one sample. A quantile that falls between two samples is interpolated.
TimeSummary summarize_times(std::vector<double> samples);

// In milliseconds, of `repeat` calls that follow `warmup` untimed ones.
TimeSummary time_runs(int warmup, int repeat, const std::function<void()>& run);

}  // namespace netc
