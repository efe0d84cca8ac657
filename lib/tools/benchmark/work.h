#pragma once

#include "benchmark/benchmark.h"

namespace netc {

// What some nodes take when they are computed directly, with each value read or written once.
struct Work {
  double operations = 0;
  double value_bytes = 0;   // Of what they take from other nodes, and of what the graph gives.
  double weight_bytes = 0;  // Of constants.
};

// Of the nodes that stand for this layer.
Work count_work(const Graph& graph, LayerId layer, Precision precision);

// `rows` are the kernels that did the work, and `nonzero_share` is that of the layer's input. Gradients have no zeros.
RooflinePoint place_under_roof(Work work, const Profile& rows, bool is_backward, double nonzero_share,
                               const Peaks& peaks);

}  // namespace netc
