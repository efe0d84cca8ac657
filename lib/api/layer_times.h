#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "netc/session.h"
#include "runtime/backend.h"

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

// Each kernel's median time over so many calls of `run`, which appends the rows of one run on the same inputs.
Profile median_profile(int runs, const std::function<void(Profile&)>& run);

// Sums the rows by their main layer, in the order in which the layers start.
// Rows without one count as "(copy)", "(upload)" or "(download)".
std::vector<LayerTime> times_by_layer(const Profile& rows, const std::vector<SourceLayer>& layers);

struct TypeTime {
  std::string type;
  Index layers = 0;
  Index multiply_adds = 0;
  double ms = 0;

  void add(const LayerTime& layer);
};

TypeTime total_time(const std::vector<LayerTime>& layers);

// The slowest first.
std::vector<TypeTime> times_by_type(const std::vector<LayerTime>& layers);

enum class LayerOrder { kRun, kTime, kName, kType };

// By time, the slowest is first. Equals stay in their order.
template <class Layer, class Time>
void sort_layers(std::vector<Layer>& layers, LayerOrder order, const Time& time) {
  std::ranges::stable_sort(layers, [&](const Layer& a, const Layer& b) {
    if (order == LayerOrder::kTime) return std::invoke(time, a) > std::invoke(time, b);
    if (order == LayerOrder::kName) return a.name < b.name;
    return order == LayerOrder::kType && a.type < b.type;
  });
}

}  // namespace netc
