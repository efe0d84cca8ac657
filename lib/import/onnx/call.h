#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "onnx_import/model.h"
#include "onnx_import/sized_builder.h"
#include "onnx_import/tensors.h"

namespace netc::onnx_import {

// The most values that a list of sizes, or of integers past kMaxExactInteger, may have.
inline constexpr Index kMaxSymbols = 4'096;

// One of the file's tensors.
struct Operand {
  ValueId value = -1;  // -1 for an input that is left out.
  ElementType type = ElementType::kFloat32;
  bool is_symbolic = false;  // The value is then a constant of positions of Net's symbols.
  double largest = 0;        // That an index or a count can reach at the present sizes.
  std::optional<std::pair<ValueId, ValueId>> quotient_of;  // So that it can be rounded down exactly.
};

// A constant if the numbers are fixed and float32 holds them, and otherwise symbolic.
Operand operand_of(Net& net, const Shape& shape, const Sizes& numbers, ElementType type);
Operand operand_of(Net& net, const StoredTensor& tensor);
// Of a constant or a symbolic operand.
Sizes numbers_of(Net& net, const Operand& operand);
// The same values in the graph.
ValueId value_of(SizedBuilder& build, const Operand& operand);

// One node while it is lowered. It knows which attributes and inputs have been read, so that none is ignored.
class Call : public SizedBuilder {
 public:
  Call(Net& net, LayerId layer, const OnnxNode& node, std::vector<Operand> inputs, Index opset, TensorReader& tensors);

  const OnnxNode& source() const { return node_; }
  Index opset() const { return opset_; }
  TensorReader& tensors() const { return tensors_; }

  Index input_count() const { return std::ssize(inputs_); }
  bool has(Index input) const { return input < input_count() && inputs_[input].value >= 0; }
  // These throw if it is left out.
  const Operand& operand(Index input = 0);
  ValueId input(Index input = 0) { return value_of(*this, operand(input)); }
  bool is_integer(Index input = 0) { return operand(input).type != ElementType::kFloat32; }
  bool is_known(Index input) { return net().constant(operand(input).value) != nullptr; }
  // These also throw if it depends on the inputs' values, and the last three if it depends on their sizes.
  Sizes numbers(Index input);
  Shape integers(Index input);
  double number(Index input, double otherwise);
  Index lone_integer(Index input);

  // Null if it is not there. The others throw if it is of another kind.
  const Attribute* attribute(std::string_view name);
  Index integer(std::string_view name, std::optional<Index> otherwise = {});
  bool flag(std::string_view name, bool otherwise = false) { return integer(name, otherwise) != 0; }
  float real(std::string_view name, float otherwise);
  std::string_view text(std::string_view name, std::string_view otherwise);
  Shape integers(std::string_view name, Shape otherwise = {});
  std::vector<float> reals(std::string_view name);
  // The position of its text among the choices, of which the first is the default.
  Index choice(std::string_view name, const Names& choices);
  // What was an attribute in earlier opsets, and is an input in later ones. Empty if it is neither.
  Shape integers(std::string_view name, Index input) { return has(input) ? integers(input) : integers(name); }
  // For those that bear only on training, or on types that are refused.
  void pass_over(const Names& names);

  bool wants(Index output) const { return output < std::ssize(node_.outputs) && !node_.outputs[output].empty(); }
  // Each gives the next output. By default it has the type of the first input, and is no larger than the inputs.
  void give(ValueId value, std::optional<ElementType> type = {}, std::optional<double> largest = {});
  void give(const Operand& result) { results_.push_back(result); }
  // Throws if an attribute or an input has not been read.
  std::vector<Operand> finish();

 private:
  const Attribute* attribute_of_kind(std::string_view name, Attribute::Kind kind);

  const OnnxNode& node_;
  std::vector<Operand> inputs_;
  Index opset_;
  TensorReader& tensors_;
  std::vector<bool> read_inputs_;
  std::vector<bool> read_attributes_;
  std::vector<Operand> results_;
};

}  // namespace netc::onnx_import
