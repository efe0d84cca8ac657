#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/tensor.h"

// An ONNX graph while it is being drawn: without names, and with whatever nodes turn out not to be needed.
namespace netc::onnx {

inline constexpr Index kOpset = 13;

// With ONNX's own numbers.
enum class Type { kFloat = 1, kInteger = 7, kBool = 9 };

using WireId = Index;  // Into Network::slots.
inline constexpr WireId kNoWire = -1;

struct Body;

struct Attribute {
  std::string_view name;
  std::variant<Index, float, std::string, Shape, std::shared_ptr<Body>> value;
};

struct Call {
  std::string_view op;
  std::vector<WireId> inputs;  // kNoWire for an optional one that is left out.
  std::vector<WireId> outputs;
  std::vector<Attribute> attributes;
};

// The whole graph, or the inside of a loop.
struct Body {
  std::vector<WireId> inputs;
  std::vector<Call> calls;
  std::vector<WireId> outputs;
};

struct Integers {
  Shape shape;
  Shape values;
};

// What is known of one tensor.
struct Slot {
  Type type = Type::kFloat;
  std::string_view layer;  // The user's layer that it was made for.
  bool is_main = false;    // Whether its node is the one that gets that layer's very name.
  std::variant<std::monostate, Tensor, Integers> constant;

  bool is_constant() const { return constant.index() != 0; }
};

// A size of an input or output. A free one has no size, and a name only if it is that of an input's axis.
struct Dimension {
  std::optional<Index> size;
  std::string name;
};

struct Signature {
  std::string name;
  std::vector<Dimension> dimensions;
};

struct Network;

// One tensor of a network.
struct Wire {
  Network* network = nullptr;
  WireId id = kNoWire;

  const Slot& slot() const;
};

using Wires = std::vector<Wire>;

struct Network {
  std::string name;
  std::vector<Slot> slots;
  Body body;                      // Where new calls go.
  std::vector<Signature> inputs;  // These two describe those of the body.
  std::vector<Signature> outputs;
  std::string_view layer;  // What new slots are made for. It must outlive this.

  Wire add_slot(Type type);
  Wire constant(const Tensor& tensor);
  Wire constant(const Integers& integers);
  // A constant without axes.
  Wire scalar(Type type, double value);
  // A constant vector.
  Wire integers(const Shape& values) { return constant(Integers{{std::ssize(values)}, values}); }

  // Drops the calls that no output needs.
  void prune();

  // So that a constant is stored once.
  std::map<std::pair<const float*, Shape>, WireId> known_tensors;
  std::map<std::pair<Shape, Shape>, WireId> known_integers;
  std::map<std::uint32_t, WireId> known_scalars;
};

// Appends a standard operator with so many outputs, to the network of its first input.
Wires call(std::string_view op, const Wires& inputs, std::vector<Attribute> attributes, Index outputs);
Wire call(std::string_view op, const Wires& inputs, std::vector<Attribute> attributes = {});

// Calls step(index, state) to draw a loop of `trips` rounds; both numbers are vectors of one. It gives the next state
// and then what to collect from each round. The result is the last state, and then the collections.
Wires loop(Wire trips, const Wires& state, const std::function<Wires(Wire, const Wires&)>& step);

}  // namespace netc::onnx
