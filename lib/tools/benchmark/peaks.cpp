#include <algorithm>
#include <limits>

#include "api/device.h"
#include "base/available_memory.h"
#include "benchmark/benchmark.h"
#include "benchmark/single_layer.h"
#include "graph/builder.h"
#include "graph/ports.h"
#include "runtime/runner.h"
#include "runtime/stopwatch.h"

namespace netc {
namespace {

// A slow device is not given anything larger, once a probe takes so long.
constexpr double kLongProbeSeconds = 0.03;

// The least time of the probe's own kernels, without any that only converts its input to int16.
// `make` gives its result from its input.
template <class Make>
double best_seconds(const std::shared_ptr<Backend>& backend, const Tensor& input, double patience, const Make& make) {
  constexpr int kLeastRuns = 3;
  SingleLayer probe{.graph = {.layers = {{.name = "peak"}}}, .inputs = {input}, .are_net_inputs = {true}};
  Builder build(probe.graph, {0});
  probe.graph.outputs.push_back({"y", make(build, probe.graph.add_input("x", input.shape()))});
  Runner runner(staged(probe), backend);
  runner.prepare(shapes_of(probe.inputs));
  double best = std::numeric_limits<double>::infinity();
  double spent = 0;
  for (int run = 0; run < kLeastRuns || spent < patience; ++run) {
    Profile rows;
    spent += seconds_of([&] { runner.run(probe.inputs, &rows); });
    double seconds = 1e-9;  // A device's clock may be too coarse for the smallest.
    for (const ProfileRow& row : rows)
      seconds += row.layers.empty() || row.kernel.starts_with("quantize") ? 0 : row.seconds;
    best = std::min(best, seconds);
  }
  return best;
}

// Ever more pixels go through a 1x1 convolution, until a run is long enough to fill the device and hide its start.
double measure_gflops(const std::shared_ptr<Backend>& backend) {
  constexpr Index kChannels = 192;  // Whole tiles for every vector width.
  constexpr Index kWidth = 48;
  constexpr Index kMostRows = 4096;
  constexpr double kEnoughSeconds = 0.001;
  constexpr double kPatience = 0.02;
  const Tensor weights = Tensor::filled({kChannels, kChannels, 1, 1}, 1.0F / kChannels);
  double best = 0;
  double seconds = 0;
  for (Index rows = 4; rows <= kMostRows && seconds < kEnoughSeconds; rows *= 4) {
    const Tensor input = Tensor::filled({1, kChannels, rows, kWidth}, 1);
    seconds = best_seconds(backend, input, kPatience, [&](Builder& build, ValueId x) {
      const ValueId bias = build.constant(Tensor::filled({kChannels}, 0));
      return build.node(op::Conv{{{1, 1}, {0, 0}, {1, 1}}}, {x, build.constant(weights), bias});
    });
    best = std::max(best, 2e-9 * static_cast<double>(input.size() * kChannels) / seconds);
  }
  return best;
}

// At each size, the better of a pass that writes as much as it reads and one that only reads.
std::vector<Bandwidth> measure_bandwidths(const std::shared_ptr<Backend>& backend) {
  constexpr Index kRowFloats = 4096;
  constexpr Index kRowBytes = kRowFloats * sizeof(float);
  constexpr Index kMostBytes = 128 << 20;  // OpenCL promises a buffer of this size.
  constexpr double kPatience = 0.001;
  const Index most_rows = std::clamp(available_memory() / 8, 4 * kRowBytes, kMostBytes) / kRowBytes;
  const Tensor source = Tensor::filled({most_rows, kRowFloats}, 1);
  const auto first_rows = [&](Index rows) { return Tensor::view({rows, kRowFloats}, source.data()); };
  std::vector<Bandwidth> ladder;
  double seconds = 0;
  for (Index rows = 4; rows <= most_rows && seconds < kLongProbeSeconds; rows *= 2) {
    seconds = std::min(best_seconds(backend, first_rows(rows / 2), kPatience,
                                    [](Builder& build, ValueId x) { return build.linear(x, 2); }),
                       best_seconds(backend, first_rows(rows), kPatience,
                                    [](Builder& build, ValueId x) { return build.sum(x, {1}); }));
    const auto bytes = static_cast<double>(rows * kRowBytes);
    ladder.push_back({bytes, 1e-9 * bytes / seconds});
  }
  // The time to start a small pass is no limit of the memory's.
  for (Index i = std::ssize(ladder) - 2; i >= 0; --i) ladder[i].gbps = std::max(ladder[i].gbps, ladder[i + 1].gbps);
  return ladder;
}

}  // namespace

double Peaks::gbps(double bytes) const {
  const auto larger = std::ranges::upper_bound(bandwidths, bytes, {}, &Bandwidth::bytes);
  return (larger == bandwidths.begin() ? larger : larger - 1)->gbps;
}

Peaks measure_peaks(SessionOptions device) {
  device.tune = false;
  device.workspace_limit = SessionOptions().workspace_limit;
  std::shared_ptr<Backend> backend = open_device_for_layers(device, AlgorithmFamily::kDirect);
  std::optional<double> int16_gflops;
  if (backend->precision() == Precision::kFast) {
    int16_gflops = measure_gflops(backend);
    device.precision = Precision::kFp32;  // For the layers that stay in it.
    backend = open_device_for_layers(device, AlgorithmFamily::kDirect);
  }
  return {measure_gflops(backend), measure_bandwidths(backend), int16_gflops};
}

}  // namespace netc
