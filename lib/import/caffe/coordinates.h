#pragma once

#include <array>
#include <optional>
#include <vector>

#include "graph/graph.h"

namespace netc::caffe {

// Where each value's pixels lie in the image that they came from, following each node's first input.
class Coordinates {
 public:
  explicit Coordinates(const Graph& graph) : graph_(graph) {}

  // The row and column of x that lie over the reference's first pixel. Nothing unless the two come from one image at
  // one scale.
  std::optional<std::array<double, 2>> offset(ValueId x, ValueId reference);

 private:
  // Pixel i lies at start + i * step in the root.
  struct Map {
    ValueId root = 0;
    std::array<double, 2> start = {0, 0};
    std::array<double, 2> step = {1, 1};
  };

  std::optional<Map> follow(const Node& node) const;

  const Graph& graph_;
  std::vector<Map> maps_;  // By value.
  std::size_t nodes_followed_ = 0;
};

}  // namespace netc::caffe
