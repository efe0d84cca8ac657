#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/layer_times.h"
#include "benchmark/choices.h"
#include "netc/options.h"

namespace netc {

struct BenchmarkOptions {
  SessionOptions device;
  int warmup = 1;
  int repeat = 10;
  bool backward = false;
  bool fuse = true;                 // A whole net's layers.
  std::vector<std::string> layers;  // The names of those to time alone. Empty for all.
};

struct Bandwidth {
  double bytes = 0;  // That one pass reads and writes.
  double gbps = 0;
};

// The best that a device was seen to do.
struct Peaks {
  double gflops = 0;
  // By rising size and falling speed, since what fits in a cache moves faster. The last is that of the memory.
  std::vector<Bandwidth> bandwidths;
  std::optional<double> int16_gflops;  // If the precision has such kernels. `gflops` is that of all others.

  // For a pass that moves so many bytes.
  double gbps(double bytes) const;
};

// Runs a dense matrix product and passes over ever more memory on the device's own kernels.
Peaks measure_peaks(SessionOptions device);

// How near a pass came to what the device allows.
struct RooflinePoint {
  double operations = 0;  // That its algorithm needs, which for Winograd's and for skipping zeros are fewer.
  double bytes = 0;
  double peak_share = 0;  // The least time that the two allow, over the time that it took.
  bool is_bound_by_memory = false;
};

// One layer in one direction.
struct PassTime {
  LayerTime time;                      // It has no kernels if the pass takes no work.
  double operations = 0;               // By the direct algorithm.
  std::optional<RooflinePoint> point;  // For a layer that ran alone.
};

struct LayerBenchmark {
  std::string name;
  std::string type;
  Shape shape;  // Of its first output.
  PassTime forward;
  std::optional<PassTime> backward;  // If it was asked for, and the layer has a gradient.

  double ms() const { return forward.time.ms + (backward ? backward->time.ms : 0); }
};

struct Benchmark {
  std::string device;
  Precision precision{};               // The one in effect.
  std::vector<LayerBenchmark> layers;  // In the net's order.
  TimeSummary latency_ms;              // Of all the layers, in both directions.
  double forward_ms = 0;
  std::optional<double> backward_ms;
  double planning_ms = 0;
  std::optional<Peaks> peaks;      // If the layers ran alone.
  std::vector<std::string> notes;  // Sentences for the user.
};

// These take an unfused graph, and a tensor of the present shape for each of its inputs.

// Times each layer alone, on the values that the layers before it make of the inputs.
Benchmark benchmark_layers(const Graph& graph, std::span<const Tensor> inputs, const BenchmarkOptions& options);

// Times the net forward and backward in one run, and tells each layer's part.
Benchmark benchmark_training(Graph graph, std::span<const Tensor> inputs, const BenchmarkOptions& options);

// Completes a net's inputs to those of its gradient graph, with random values from -1 to 1.
void add_top_diffs(const Graph& gradients, std::vector<Tensor>& inputs);

// An SVG chart of the layers that ran alone, under the device's peaks.
std::string roofline_svg(const Benchmark& benchmark);

}  // namespace netc
