#include "api/timing.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/stopwatch.h"

namespace netc {

TimeSummary summarize_times(std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto quantile = [&](double share) {
    const double position = share * static_cast<double>(samples.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return std::lerp(samples[below], samples[std::min(below + 1, samples.size() - 1)], position - std::floor(position));
  };
  return {.median = quantile(0.5), .min = samples.front(), .p90 = quantile(0.9)};
}

TimeSummary time_runs(int warmup, int repeat, const std::function<void()>& run) {
  for (int i = 0; i < warmup; ++i) run();
  std::vector<double> samples(repeat);
  for (double& sample : samples) sample = 1000 * seconds_of(run);
  return summarize_times(std::move(samples));
}

}  // namespace netc
