#pragma once

#include <chrono>
#include <vector>

namespace netc {

class Stopwatch {
 public:
  double elapsed_ms() const { return std::chrono::duration<double, std::milli>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

struct TimeSummary {
  double median = 0;
  double min = 0;
  double p90 = 0;
};

// Takes at least one sample. A quantile that falls between two samples is interpolated.
TimeSummary summarize_times(std::vector<double> samples);

}  // namespace netc
