#pragma once

#include <map>
#include <span>
#include <vector>

#include "graph/builder.h"
#include "graph/uses.h"

namespace netc::gradient {

// The forward pass, and the terms that each value's gradient has gained on the way back through it.
// A term has its value's rank, and may have a size of 1 on axes along which it repeats.
class Tape {
 public:
  Tape(const Graph& graph, std::span<const ValueId> wanted);

  const std::vector<Node>& nodes() const { return nodes_; }
  // Null for an input or a constant.
  const Node* writer(ValueId value) const;
  // Null unless the writer is this one step.
  const Node* step_writer(ValueId value, Function function) const;
  Index first_reader(ValueId value) const;
  bool is_read_once(ValueId value) const { return uses_[value].sole_reader() != kNoNode; }
  std::vector<LayerId> backward_layers(Index position) const;

  // Whether a gradient that comes back to the value leads on to a wanted one.
  bool wants(ValueId value) const { return wants_[value]; }
  bool has_gradient(ValueId value) const { return !terms_[value].empty(); }
  void give(ValueId value, ValueId term);
  // For a rule that has itself taken the way back through the value.
  void close(ValueId value) { wants_[value] = false; }

  // The sum of its terms, which may still repeat. It has at least one.
  ValueId gradient(Builder& build, ValueId value);
  // In the value's own shape, and zeros if there is no term.
  ValueId whole_gradient(Builder& build, ValueId value);
  // It keeps the axes, and is computed once for all the rules that ask.
  ValueId shared_sum(Builder& build, ValueId value, const Shape& axes);

 private:
  std::vector<Node> nodes_;
  std::vector<Uses> uses_;
  Index layers_;
  std::vector<bool> wants_;
  std::vector<Values> terms_;
  std::map<std::pair<ValueId, Shape>, ValueId> sums_;
};

// A forward node as its rule sees it: a builder that also knows the gradients of the node's outputs.
class Backward : public Builder {
 public:
  Backward(Graph& graph, Tape& tape, Index position)
      : Builder(graph, tape.backward_layers(position)), graph_(graph), tape_(tape), position_(position) {}

  Tape& tape() const { return tape_; }
  const Node& forward() const { return tape_.nodes()[position_]; }
  ValueId input(Index index = 0) const { return forward().inputs[index]; }
  ValueId output() const { return forward().outputs[0]; }

  ValueId dy(Index index = 0) { return tape_.whole_gradient(*this, forward().outputs[index]); }
  // The same for a rule that can take one which repeats.
  ValueId repeating_dy() { return tape_.gradient(*this, output()); }

  bool wants(ValueId value) const { return tape_.wants(value); }
  void give(ValueId value, ValueId term) { tape_.give(value, term); }

  ValueId zeros(const Shape& sizes) { return constant(Tensor::filled(sizes, 0)); }
  ValueId reshape_to(ValueId x, const Shape& sizes) { return shape(x) == sizes ? x : reshape(x, 0, rank(x), sizes); }
  // Of a max Pool, which gains that output if it lacks it.
  ValueId mask();

  [[noreturn]] void refuse() const;

 private:
  Graph& graph_;
  Tape& tape_;
  Index position_;
};

}  // namespace netc::gradient
