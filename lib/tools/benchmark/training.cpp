#include <algorithm>
#include <map>

#include "api/gradients.h"
#include "benchmark/benchmark.h"
#include "benchmark/choices.h"
#include "graph/ports.h"
#include "graph/random_weights.h"
#include "runtime/runner.h"
#include "runtime/stopwatch.h"

namespace netc {
namespace {

// Training needs the gradient of no input. DNNMark computes it, unless the first layer says otherwise.
bool wants_input_gradients(const Graph& graph) {
  const auto has_origin = [](const Value& value) { return value.origin.has_value(); };
  if (std::ranges::none_of(graph.values, has_origin)) return true;  // There would be nothing to time.
  return choices_of(graph.layers.front()).propagates.value_or(false);
}

// `layers` has the net's layers twice, forward and then backward. The copies that belong to none come last.
std::vector<LayerBenchmark> tell_by_layer(const Profile& rows, std::vector<SourceLayer> layers) {
  const LayerId count = std::ssize(layers) / 2;
  const LayerId copies = std::ssize(layers);
  layers.push_back({.name = "(copy)", .type = "Copy"});
  std::map<LayerId, std::array<Profile, 2>> passes;
  bool is_backward = false;
  for (ProfileRow row : rows) {
    if (row.layers.empty()) {
      row.layers = {copies};
      passes[copies][is_backward ? 1 : 0].push_back(std::move(row));
    } else {
      is_backward = row.layers.front() >= count;
      passes[row.layers.front() % count][is_backward ? 1 : 0].push_back(row);
    }
  }
  const auto sum = [&](const Profile& own) {
    if (own.empty()) return PassTime{};
    const LayerTime time = times_by_layer(own, layers).front();
    return PassTime{time, 2 * static_cast<double>(time.multiply_adds)};
  };
  std::vector<LayerBenchmark> told;
  for (const auto& [id, own] : passes) {
    LayerBenchmark& layer =
        told.emplace_back(LayerBenchmark{layers[id].name, layers[id].type, {}, sum(own[0]), sum(own[1])});
    if (id != copies) layer.shape = layer.forward.time.shape;
  }
  return told;
}

}  // namespace

void add_top_diffs(const Graph& gradients, std::vector<Tensor>& inputs) {
  Draws draws(0);
  while (inputs.size() < gradients.inputs.size()) {
    Tensor diff = Tensor::uninitialized(gradients.shape(gradients.inputs[inputs.size()].value));
    for (float& value : diff.writable()) value = draws.uniform(-1, 1);
    inputs.push_back(std::move(diff));
  }
}

Benchmark benchmark_training(Graph graph, std::span<const Tensor> inputs, const BenchmarkOptions& options) {
  const std::shared_ptr<Backend> backend = open_device(options.device);
  Benchmark result{
      .device = backend->description(), .precision = backend->precision(), .notes = unapplied_choices(graph.layers)};
  std::vector<Tensor> all_inputs(inputs.begin(), inputs.end());
  std::vector<SourceLayer> layers;
  std::optional<Runner> runner;
  result.planning_ms =
      1000 * seconds_of([&] {
        resize_inputs(graph, shapes_of(all_inputs));
        const GradientOptions gradients{top_diffs_to_time(graph), wants_input_gradients(graph), options.fuse};
        graph = gradient_graph(std::move(graph), gradients);
        add_top_diffs(graph, all_inputs);
        layers = graph.layers;
        runner.emplace(std::move(graph), backend).prepare(shapes_of(all_inputs));
      });

  result.latency_ms = time_runs(options.warmup, options.repeat, [&] { runner->run(all_inputs); });
  const Profile rows = median_profile(options.repeat, [&](Profile& each) { runner->run(all_inputs, &each); });
  result.layers = tell_by_layer(rows, std::move(layers));

  // The two directions share the timed runs as they share the profiled ones.
  double forward_ms = 0;
  double both_ms = 0;
  for (const LayerBenchmark& layer : result.layers) {
    forward_ms += layer.forward.time.ms;
    both_ms += layer.ms();
  }
  result.forward_ms = result.latency_ms.median * (both_ms > 0 ? forward_ms / both_ms : 1);
  result.backward_ms = result.latency_ms.median - result.forward_ms;
  return result;
}

}  // namespace netc
