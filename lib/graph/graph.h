#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/tensor.h"
#include "graph/operators.h"
#include "netc/description.h"

namespace netc {

using ValueId = Index;  // Into Graph::values.
using LayerId = Index;  // Into Graph::layers.

// The blob of a layer that a constant is, unchanged.
struct WeightOrigin {
  LayerId layer = 0;
  Index index = 0;
};

// Written once: an input, a constant, or the output of one node.
struct Value {
  Shape shape;  // At the inputs' present shapes. Only a constant's sizes, and every rank, hold for other inputs.
  std::optional<Tensor> constant;
  std::optional<WeightOrigin> origin;
};

struct Node {
  Operator op;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  std::vector<LayerId> layers;  // Those that it stands for, its main one first.
};

// Whether it is a recurrent node whose first states are not among its inputs, and so are those of the run before.
inline bool carries_state(const Node& node) {
  return std::holds_alternative<op::Recurrent>(node.op) && node.inputs.size() == 3;
}

// An input or output under the user's name. Outputs may share a value, with each other or with an input.
struct Port {
  std::string name;
  ValueId value = 0;
  Shape fixed_axes;                          // Of an input: those whose sizes the nodes rely on.
  ElementType type = ElementType::kFloat32;  // Of an output.
};

// As NumPy spells them.
constexpr auto names(ElementType) {
  return std::to_array<std::string_view>(
      {"float32", "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"});
}

struct Graph {
  std::string name;
  std::vector<SourceLayer> layers;
  std::vector<Value> values;
  std::vector<Node> nodes;  // Each after those whose outputs it reads.
  std::vector<Port> inputs;
  std::vector<Port> outputs;

  ValueId add_input(std::string input_name, Shape shape);
  ValueId add_constant(Tensor tensor);
  // New values for the outputs of `op` on these inputs, by its shape rule, which throws if they do not suit it.
  std::vector<ValueId> add_outputs_of(const Operator& op, std::span<const ValueId> node_inputs);
  // Appends a node, and returns its first output.
  ValueId add_node(Operator op, std::vector<ValueId> node_inputs, std::vector<LayerId> source_layers = {});

  const Shape& shape(ValueId value) const { return values[value].shape; }
  std::vector<Shape> shapes(std::span<const ValueId> ids) const;
  // Null unless the value is a constant.
  const Tensor* constant(ValueId value) const { return values[value].constant ? &*values[value].constant : nullptr; }

  // The node's main layer, for messages.
  Location locate(const Node& node) const;
};

// Each value's shape, if the inputs had these. Throws as resize_inputs does.
std::vector<Shape> shapes_at(const Graph& graph, std::span<const Shape> shapes);

// Gives the inputs new shapes of the same ranks, in order, and every other value the shape that follows.
// Throws, naming the layer, if a node cannot take them.
void resize_inputs(Graph& graph, std::span<const Shape> shapes);
// The same, but says whether it could.
bool try_resize_inputs(Graph& graph, std::span<const Shape> shapes);

// Throws, naming the layer, if there is a custom one. `limit` says what cannot be done with it.
void refuse_custom_layers(const Graph& graph, std::string_view limit);

// Throws unless every id is in range, every value is written once and before it is read, and the shapes follow the
// rules. A graph that passes is safe to plan and run, wherever it came from.
void verify(const Graph& graph);

}  // namespace netc
