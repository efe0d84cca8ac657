#pragma once

#include <limits>
#include <map>

#include "graph/graph.h"
#include "graph/uses.h"
#include "onnx/expressions.h"
#include "onnx/extents.h"

namespace netc::onnx {

inline constexpr float kLowest = std::numeric_limits<float>::lowest();

// Draws the graph, which separate_decoding has prepared. The network refers to its layers' names, so it must outlive
// the network. Throws, naming the layer, for what ONNX cannot express.
void map_graph(Graph& graph, const FreeAxes& free, Network& network);

// What the operators' mappings work with.
class Mapping {
 public:
  Mapping(Graph& source, const FreeAxes& free, Network& target);

  Wire wire(ValueId value);
  Wire input(const Node& node, Index index = 0) { return wire(node.inputs[index]); }
  const Extents& extents(ValueId value) const { return extents_[value]; }
  bool is_fixed(ValueId value, Index axis) const { return extents_[value][axis].is_fixed(); }
  bool is_fixed(const Formula& formula, const Node& node) const { return reads_fixed_sizes(formula, node, extents_); }
  bool has_fixed_plane(ValueId image) const { return is_fixed(image, 2) && is_fixed(image, 3); }
  // Null for an input or a constant.
  const Node* writer(ValueId value) const;

  // A constant if the axis is fixed. Otherwise it is read from the first tensor that had that extent.
  Wire size(const Extent& extent);
  Wire size(ValueId value, Index axis) { return size(extents_[value][axis]); }
  std::vector<Term> sizes(const Extents& extents);

  // Adds at most one node, however many reshapes follow each other.
  Wire reshaped(Wire x, const Extents& from, const Extents& to);
  Wire reshaped(ValueId value, const Extents& to) { return reshaped(wire(value), extents(value), to); }

  // The node that wrote the wire gets the very name of the present layer.
  Wire named(Wire result);
  // Makes what follows belong to one of the node's layers.
  void work_for(const Node& node, Index layer);

  Graph& graph;
  Network& network;

 private:
  friend void map_graph(Graph& graph, const FreeAxes& free, Network& network);

  struct Source {
    Wire tensor;
    Index axis = 0;
    Wire size;  // Once it is needed.
  };

  void note(Wire tensor, const Extents& extents);
  bool fold(const Node& node);
  void add(const Node& node);

  std::vector<Extents> extents_;
  std::vector<Uses> uses_;
  Wires wires_;
  std::map<Extent, Source> sources_;
  std::map<WireId, std::pair<Wire, Extents>> unshaped_;  // What each reshape began with.
};

// One for each operator, in operators/. Each gives a wire for each of the node's outputs.
Wires map(const op::Conv& op, const Node& node, Mapping& m);
Wires map(const op::ConvTranspose& op, const Node& node, Mapping& m);
Wires map(const op::MatMul& op, const Node& node, Mapping& m);
Wires map(const op::Recurrent& op, const Node& node, Mapping& m);
Wires map(const op::Elementwise& op, const Node& node, Mapping& m);
Wires map(const op::Pool& pool, const Node& node, Mapping& m);
Wires map(const op::Resize& op, const Node& node, Mapping& m);
Wires map(const op::Scatter& op, const Node& node, Mapping& m);
Wires map(const op::Lrn& op, const Node& node, Mapping& m);
Wires map(const op::Softmax& op, const Node& node, Mapping& m);
Wires map(const op::Reduce& op, const Node& node, Mapping& m);
Wires map(const op::TopK& op, const Node& node, Mapping& m);
Wires map(const op::Reshape& op, const Node& node, Mapping& m);
Wires map(const op::Transpose& op, const Node& node, Mapping& m);
Wires map(const op::Split& op, const Node& node, Mapping& m);
Wires map(const op::Crop& op, const Node& node, Mapping& m);
Wires map(const op::Pad& op, const Node& node, Mapping& m);
Wires map(const op::Concat& op, const Node& node, Mapping& m);
Wires map(const op::Gather& op, const Node& node, Mapping& m);
Wires map(const op::Positions& op, const Node& node, Mapping& m);
Wires map(const op::NonZero& op, const Node& node, Mapping& m);
Wires map(const op::PriorBox& op, const Node& node, Mapping& m);
Wires map(const op::DetectionOutput& op, const Node& node, Mapping& m);
Wires map(const op::YoloOutput& op, const Node& node, Mapping& m);
Wires map(const op::SelectBoxes& op, const Node& node, Mapping& m);
Wires map(const op::Proposal& op, const Node& node, Mapping& m);
Wires map(const op::RoiPool& op, const Node& node, Mapping& m);
Wires map(const op::BatchMatMul& op, const Node& node, Mapping& m);
Wires map(const op::Standardize& op, const Node& node, Mapping& m);
Wires map(const op::Expand& op, const Node& node, Mapping& m);
Wires map(const op::Slice& op, const Node& node, Mapping& m);
Wires map(const op::Sizes& op, const Node& node, Mapping& m);
Wires map(const op::SuppressBoxes& op, const Node& node, Mapping& m);
// Export refuses it.
inline Wires map(const op::Custom& /*op*/, const Node& /*node*/, Mapping& /*m*/) { return {}; }

Wires map(const op::Gradient auto& /*op*/, const Node& /*node*/, Mapping& /*m*/) {
  fail(ErrorKind::kModel, "it is a gradient, which ONNX has no operator for");
}

// What formulas of the node give, as vectors of one float and as sizes.
Wire formula_value(const Formula& formula, const Node& node, Mapping& m);
Wire formula_size(const Formula& formula, const Node& node, Mapping& m);
std::vector<Term> formula_sizes(std::span<const Formula> formulas, const Node& node, Mapping& m);

// As ONNX spells a rule other than kStated.
inline Attribute auto_pad(op::PadRule rule) {
  return {"auto_pad", rule == op::PadRule::kSameUpper ? "SAME_UPPER" : "SAME_LOWER"};
}

// Applies the epilogue of a Conv, ConvTranspose or MatMul to its product.
Wire map_epilogue(Wire product, const Node& node, Mapping& m);

}  // namespace netc::onnx
