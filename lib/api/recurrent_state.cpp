#include "api/recurrent_state.h"

#include <algorithm>
#include <utility>

#include "netc/custom_layer.h"

namespace netc {
namespace {

thread_local RecurrentState::Run* current_run = nullptr;

// From the markers (steps x streams), the first states (1 x streams x size).
op::Custom state_fetcher(LayerId layer, std::size_t states, Index size) {
  const auto shapes = [=](std::span<const Shape> markers) {
    return std::vector<Shape>(states, Shape{1, markers[0].at(1), size});
  };
  const auto fetch = [=](std::span<const Tensor> markers, std::span<Tensor> first) {
    const auto last = current_run->before.find(layer);
    if (last == current_run->before.end()) return;
    const Index streams = first[0].shape()[1];
    for (Index stream = 0; stream < streams; ++stream) {
      if (markers[0].data()[stream] == 0) continue;  // Multiplying by the marker would not clear a NaN.
      if (const Index earlier = last->second[0].shape()[1]; earlier != streams) {
        fail(ErrorKind::kInput,
             "it is asked to continue {} streams, but the run before had {}; begin new ones with markers of 0, or "
             "reset the state",
             streams, earlier);
      }
      for (std::size_t i = 0; i < states; ++i)
        std::copy_n(last->second[i].data() + stream * size, size, first[i].writable().data() + stream * size);
    }
  };
  return {std::make_shared<const CustomLayer>(CustomLayer{shapes, fetch}), Shape(states, 3)};
}

// Passes a recurrent node's outputs on, so that it runs whenever they are needed.
op::Custom state_storer(LayerId layer, std::size_t outputs) {
  const auto shapes = [](std::span<const Shape> given) { return std::vector(given.begin(), given.end()); };
  const auto store = [=](std::span<const Tensor> given, std::span<Tensor> passed) {
    std::ranges::copy(given, passed.begin());
    std::vector<Tensor>& last = current_run->after[layer];
    last.resize(given.size() - 1);
    std::ranges::transform(given.subspan(1), last.begin(), copy_of);
  };
  return {std::make_shared<const CustomLayer>(CustomLayer{shapes, store}), Shape(outputs, 3)};
}

}  // namespace

Graph with_carried_states(Graph graph) {
  for (Node& node : std::exchange(graph.nodes, {})) {
    if (carries_state(node)) {
      // A layer has the same number whichever outputs a model was loaded for.
      const LayerId layer = node.layers.empty() ? -std::ssize(graph.nodes) - 1 : node.layers.front();
      const Index size = graph.shape(node.outputs[0])[2];
      graph.add_node(state_fetcher(layer, node.outputs.size() - 1, size), {node.inputs[1]}, node.layers);
      std::ranges::copy(graph.nodes.back().outputs, std::back_inserter(node.inputs));
      graph.add_node(node.op, node.inputs, node.layers);
      node.op = state_storer(layer, node.outputs.size());
      node.inputs = graph.nodes.back().outputs;
    }
    graph.nodes.push_back(std::move(node));
  }
  return graph;
}

void RecurrentState::reset() const { of_this_thread().clear(); }

// Each thread holds its own, so they need no lock, end with it, and never pass to a later one that gets its id.
RecurrentState::ByLayer& RecurrentState::of_this_thread() const {
  thread_local std::map<std::weak_ptr<const void>, ByLayer, std::owner_less<>> states;
  if (!states.contains(identity_)) std::erase_if(states, [](const auto& entry) { return entry.first.expired(); });
  return states[identity_];
}

RecurrentState::Run::Run(const RecurrentState& state)
    : before(state.of_this_thread()), outer_(std::exchange(current_run, this)) {}

RecurrentState::Run::~Run() { current_run = outer_; }

void RecurrentState::Run::commit() {
  for (auto& [layer, states] : after) before[layer] = std::move(states);
}

}  // namespace netc
