#pragma once

#include <span>
#include <vector>

#include "benchmark/benchmark.h"
#include "graph/graph.h"

namespace netc {

// One layer as a graph of its own, with its inputs.
struct SingleLayer {
  Graph graph;
  std::vector<Tensor> inputs;
  std::vector<bool> are_net_inputs;  // For each of those.
};

// In the graph of a single layer.
constexpr LayerId kForward = 0;
constexpr LayerId kBackward = 1;

// Goes through an unfused net, cuts out one layer after another, and holds the values between them while they are
// needed.
class LayerCutter {
 public:
  // The net must outlive this.
  LayerCutter(const Graph& net, std::span<const Tensor> inputs);

  bool done() const { return begin_ == std::ssize(net_.nodes); }
  // The present layer, or nothing for work that belongs to none.
  std::optional<LayerId> layer() const;
  SingleLayer cut() const;
  // Whether a later layer reads what this one gives.
  bool is_read_later() const;
  // Takes the outputs of the cut graph, unless none is read later, and goes on to the next layer.
  void advance(std::span<const Tensor> outputs);

 private:
  void find_end();

  const Graph& net_;
  std::vector<Index> last_readers_;  // By value, as are the next three.
  std::vector<bool> are_inputs_;
  std::vector<bool> are_outputs_;
  std::vector<Tensor> values_;
  Index begin_ = 0;  // The present layer's nodes.
  Index end_ = 0;
  std::vector<ValueId> results_;
};

// Whether every size in the graph is known before it runs.
bool has_fixed_sizes(const Graph& graph);

// The layer among stand-ins for its neighbours, which belong to no layer. Before it, they leave each input as a layer
// would: in the device's own layout, and known to have zeros if it has. After it, they take only one value of each
// result, so that nothing is fused with it and little is copied.
Graph staged(const SingleLayer& layer);

// `rows` are the kernels that ran the pass, and `nonzero_share` is that of the layer's input. Gradients have no zeros.
PassTime place_under_roof(const Graph& graph, LayerId pass, const Profile& rows, double nonzero_share,
                          Precision precision, const Peaks& peaks);

}  // namespace netc
