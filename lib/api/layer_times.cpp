#include "api/layer_times.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "runtime/stopwatch.h"

namespace netc {
namespace {

void add_row(const ProfileRow& row, LayerTime& time) {
  auto kernel = std::ranges::find(time.kernels, row.kernel, &KernelTime::name);
  if (kernel == time.kernels.end()) kernel = time.kernels.insert(kernel, {row.kernel});
  const double ms = row.seconds * 1000;
  kernel->ms += ms;
  time.ms += ms;
  time.multiply_adds += row.multiply_adds;
  time.shape = row.shape;
}

}  // namespace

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

Profile median_profile(int runs, const std::function<void(Profile&)>& run) {
  Profile rows;
  std::vector<std::vector<double>> samples;  // The same inputs always take the same kernels, so the rows line up.
  for (int done = 0; done < runs; ++done) {
    rows.clear();
    run(rows);
    samples.resize(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) samples[i].push_back(rows[i].seconds);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].seconds = summarize_times(std::move(samples[i])).median;
  return rows;
}

std::vector<LayerTime> times_by_layer(const Profile& rows, const std::vector<SourceLayer>& layers) {
  std::vector<LayerTime> times;
  std::map<LayerId, std::size_t> positions;
  std::set<std::pair<LayerId, LayerId>> fusions;
  for (const ProfileRow& row : rows) {
    if (row.layers.empty()) {
      const bool crosses = row.kernel == kUpload || row.kernel == kDownload;
      add_row(row, times.emplace_back(LayerTime{.name = "(" + (crosses ? row.kernel : "copy") + ")", .type = "Copy"}));
      continue;
    }
    const LayerId main = row.layers.front();
    const auto [position, is_new] = positions.emplace(main, times.size());
    if (is_new) times.push_back({.name = layers[main].name, .type = layers[main].type});
    LayerTime& time = times[position->second];
    add_row(row, time);
    for (const LayerId layer : row.layers) {
      if (layer != main && fusions.emplace(main, layer).second) time.fused.push_back(layers[layer].name);
    }
  }
  return times;
}

void TypeTime::add(const LayerTime& layer) {
  ++layers;
  multiply_adds += layer.multiply_adds;
  ms += layer.ms;
}

TypeTime total_time(const std::vector<LayerTime>& layers) {
  TypeTime total;
  for (const LayerTime& layer : layers) total.add(layer);
  return total;
}

std::vector<TypeTime> times_by_type(const std::vector<LayerTime>& layers) {
  std::vector<TypeTime> sums;
  for (const LayerTime& layer : layers) {
    auto sum = std::ranges::find(sums, layer.type, &TypeTime::type);
    if (sum == sums.end()) sum = sums.insert(sum, {layer.type});
    sum->add(layer);
  }
  std::ranges::stable_sort(sums, std::greater<>(), &TypeTime::ms);
  return sums;
}

}  // namespace netc
