#pragma once

#include <map>
#include <set>
#include <vector>

#include "graph/graph.h"
#include "onnx_import/size.h"

namespace netc::onnx_import {

// A graph while it is imported. It folds the nodes on constants as they are added, and follows how each value's sizes
// depend on the free axes.
class Net {
 public:
  // A size of 0 in `declared` is free.
  ValueId add_input(std::string name, const Shape& shape, const Shape& declared);

  Sizes sizes(ValueId value);
  // For the output of a node whose attributes alone tell them.
  void declare(ValueId value, const Sizes& sizes);
  // Null unless it is known now.
  const Tensor* constant(ValueId value);
  // Whether it is one, or will be once all nodes on constants are folded.
  bool follows_from_constants(ValueId value) { return constant(value) != nullptr || unfolded_.contains(value); }
  // Takes in the nodes that have been added since the last call.
  void catch_up();

  // At the inputs' present shapes.
  double present_value(const Size& size) const;
  // Adds the values that it reads to `inputs`, which are a node's.
  static Formula formula_of(const Size& size, std::vector<ValueId>& inputs);

  // The values of symbolic operands are these positions.
  Index add_symbol(const Size& size);
  const Size& symbol(Index position) const { return symbols_[position]; }

  Graph graph;

 private:
  bool fold(const Node& node);

  Sizes symbols_;
  Index symbol_steps_ = 0;
  std::size_t nodes_seen_ = 0;
  Index values_folded_ = 0;
  std::set<ValueId> unfolded_;
  std::map<ValueId, Sizes> free_sizes_;  // Of the values that have a free axis.
};

}  // namespace netc::onnx_import
