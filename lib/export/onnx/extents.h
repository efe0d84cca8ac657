#pragma once

#include <span>
#include <vector>

#include "graph/graph.h"
#include "onnx/free_axes.h"

namespace netc::onnx {

// The size of an axis, whatever the free axes are given. It is proportional to a product of unknowns, so two equal
// extents have the same size in every run.
struct Extent {
  Index size = 1;  // At the inputs' declared shapes.
  Shape unknowns;  // Ascending.

  bool is_fixed() const { return unknowns.empty(); }
  bool operator==(const Extent&) const = default;
  bool operator<(const Extent& other) const {
    return size != other.size ? size < other.size : unknowns < other.unknowns;
  }
};

using Extents = std::vector<Extent>;

// Whether the node's formula gives the same number in every run. The extents are by value.
bool reads_fixed_sizes(const Formula& formula, const Node& node, std::span<const Extents> extents);

Extent product(std::span<const Extent> extents);

// By value. An axis counts as fixed only if that follows from the operators' rules.
std::vector<Extents> find_extents(const Graph& graph, const FreeAxes& free);

}  // namespace netc::onnx
