#include <algorithm>
#include <set>

#include "api/gradients.h"
#include "benchmark/benchmark.h"
#include "benchmark/choices.h"
#include "benchmark/single_layer.h"
#include "graph/ports.h"
#include "importer/messages.h"
#include "passes/fold_constants.h"
#include "passes/fuse.h"
#include "runtime/runner.h"
#include "runtime/stopwatch.h"

namespace netc {
namespace {

// Those with the names or, if there are none, all but the inputs.
std::set<LayerId> choose_layers(const Graph& graph, const std::vector<std::string>& names) {
  std::set<LayerId> chosen;
  std::vector<std::string_view> known;
  for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
    const SourceLayer& layer = graph.layers[id];
    known.emplace_back(layer.name);
    if (names.empty() ? !layer.inputs.empty() : std::ranges::count(names, layer.name) > 0) chosen.insert(id);
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) > 0) continue;
    fail(ErrorKind::kModel, "--layer names '{}', which is no layer of this net; did you mean '{}'?", name,
         nearest(name, known));
  }
  if (chosen.empty()) fail(ErrorKind::kModel, "the net has only inputs, and so no layer to time");
  return chosen;
}

// Within itself, a layer is one pass where it can be. One that only copies still does so.
SingleLayer fused(SingleLayer layer) {
  Graph graph = layer.graph;
  fuse(graph);
  if (graph.nodes.empty()) {
    fold_constants(layer.graph);
  } else {
    layer.graph = std::move(graph);
  }
  return layer;
}

double nonzero_share(const SingleLayer& layer) {
  if (layer.inputs.empty() || !layer.inputs[0].has_values() || layer.inputs[0].size() == 0) return 1;
  const std::span<const float> values = layer.inputs[0].values();
  return 1 - static_cast<double>(std::ranges::count(values, 0.0F)) / static_cast<double>(values.size());
}

class Standalone {
 public:
  Standalone(const Graph& graph, const BenchmarkOptions& options)
      : graph_(graph),
        options_(options),
        chosen_(choose_layers(graph, options.layers)),
        backend_(open_device_for_layers(options.device, AlgorithmFamily::kAny)),
        peaks_(measure_peaks(options.device)),
        totals_ms_(options.repeat) {}

  Benchmark run(std::span<const Tensor> inputs) && {
    std::map<LayerId, LayerBenchmark> timed;
    for (LayerCutter cutter(graph_, inputs); !cutter.done() && cutter.layer() <= *chosen_.rbegin();) {
      const std::optional<LayerId> id = cutter.layer();
      const SingleLayer layer = cutter.cut();
      const SingleLayer forward = fused(layer);
      if (id && chosen_.contains(*id)) timed[*id] = time_layer(layer, forward);
      if (cutter.is_read_later() && id < *chosen_.rbegin()) {
        cutter.advance(Runner(forward.graph, backend_).run(forward.inputs));
      } else {
        cutter.advance({});
      }
    }
    Benchmark result{.device = backend_->description(),
                     .precision = backend_->precision(),
                     .latency_ms = summarize_times(totals_ms_),
                     .planning_ms = planning_ms_,
                     .peaks = peaks_,
                     .notes = notes_.sentences()};
    double backward_ms = 0;
    for (const LayerId id : chosen_) {
      const LayerBenchmark idle{.name = graph_.layers[id].name,
                                .type = graph_.layers[id].type,
                                .backward = options_.backward ? std::optional(PassTime{}) : std::nullopt};
      const LayerBenchmark& layer = result.layers.emplace_back(timed.contains(id) ? timed[id] : idle);
      result.forward_ms += layer.forward.time.ms;
      backward_ms += layer.backward ? layer.backward->time.ms : 0;
    }
    if (options_.backward) result.backward_ms = backward_ms;
    return result;
  }

 private:
  LayerBenchmark time_layer(const SingleLayer& layer, const SingleLayer& forward) {
    const SourceLayer& source = layer.graph.layers[kForward];
    const LayerChoices choices = choices_of(source);
    notes_.add_unapplied(source, true);
    LayerBenchmark result{source.name, source.type, layer.graph.shape(layer.graph.outputs[0].value),
                          time_pass(forward, kForward, choices.forward)};
    if (!options_.backward) return result;
    if (const std::optional<SingleLayer> both = with_gradients(layer, choices.propagates.value_or(true))) {
      result.backward = time_pass(*both, kBackward, choices.backward);
    }
    return result;
  }

  std::optional<SingleLayer> with_gradients(SingleLayer layer, bool propagates) {
    const SourceLayer source = layer.graph.layers[kForward];
    GradientOptions gradients{.of_inputs = propagates};
    for (const Port& output : layer.graph.outputs) gradients.top_diffs.push_back(output.name);
    try {
      layer.graph = gradient_graph(std::move(layer.graph), gradients);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kModel || !options_.layers.empty()) throw;
      notes_.add("these layers have no gradient, and run only forward", source);
      return std::nullopt;
    }
    add_top_diffs(layer.graph, layer.inputs);
    layer.are_net_inputs.resize(layer.inputs.size(), false);
    return layer;
  }

  std::shared_ptr<Backend> backend_for(const PassChoices& choices) const {
    if (!choices.changes_device()) return backend_;
    SessionOptions device = options_.device;
    device.tune = device.tune || choices.tunes;
    if (!choices.has_workspace) device.workspace_limit = 0;
    return open_device_for_layers(device, choices.family);
  }

  PassTime time_pass(SingleLayer layer, LayerId pass, const PassChoices& choices) {
    if (has_fixed_sizes(layer.graph)) fold_sized_constants(layer.graph);
    Profile rows = profile_pass(layer, pass, backend_for(choices));
    if (rows.empty()) return {};
    const auto is_winograd = [](const ProfileRow& row) { return row.kernel.find("winograd F") != std::string::npos; };
    if (choices.family == AlgorithmFamily::kWinograd && std::ranges::none_of(rows, is_winograd)) {
      notes_.add(choices.family_setting + " is not applied, as this device has no such kernel for the layer's sizes",
                 layer.graph.layers[kForward]);
    }
    return place_under_roof(layer.graph, pass, rows, nonzero_share(layer), backend_->precision(), peaks_);
  }

  // The medians of the pass's own kernels.
  Profile profile_pass(const SingleLayer& layer, LayerId pass, std::shared_ptr<Backend> backend) {
    Runner runner(staged(layer), std::move(backend));
    planning_ms_ += 1000 * seconds_of([&] { runner.prepare(shapes_of(layer.inputs)); });
    for (int run = 0; run < options_.warmup; ++run) runner.run(layer.inputs);
    auto total_ms = totals_ms_.begin();
    return median_profile(options_.repeat, [&](Profile& rows) {
      runner.run(layer.inputs, &rows);
      std::erase_if(rows, [&](const ProfileRow& row) { return row.layers.empty() || row.layers.front() != pass; });
      for (const ProfileRow& row : rows) *total_ms += 1000 * row.seconds;
      ++total_ms;
    });
  }

  const Graph& graph_;
  const BenchmarkOptions& options_;
  std::set<LayerId> chosen_;
  std::shared_ptr<Backend> backend_;
  Peaks peaks_;
  std::vector<double> totals_ms_;  // Of every layer's first run, of every one's second, and so on.
  double planning_ms_ = 0;
  LayerNotes notes_;
};

}  // namespace

Benchmark benchmark_layers(const Graph& graph, std::span<const Tensor> inputs, const BenchmarkOptions& options) {
  return Standalone(graph, options).run(inputs);
}

}  // namespace netc
