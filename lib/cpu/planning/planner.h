#pragma once

#include <optional>
#include <vector>

#include "cpu/planning/program.h"
#include "cpu/resources.h"

namespace netc::cpu {

// Builds a program node by node. It knows where each value lies, and adds a copy only when a kernel needs it otherwise.
class Planner {
 public:
  Planner(const Graph& graph, Resources& resources);

  const Graph& graph() const { return graph_; }
  Resources& resources() const { return resources_; }
  const Machine& machine() const { return resources_.machine; }

  // Calls from now on are for this node.
  void begin(const Node& node);
  Program finish() &&;

  // A value as it lies, or in the form asked for.
  View view(ValueId value);
  View plain(ValueId value);
  View channels_last(ValueId value);
  View plain(const View& view);
  View channels_last(const View& view);

  // Where a value is wanted in the end, such as its place in a Concat. Writing it there saves a copy.
  const std::optional<View>& home(ValueId value) const { return values_[value].home; }
  void set_home(ValueId value, View view) { values_[value].home = std::move(view); }

  // Memory for a node's output: its home, if that has the form.
  View plain_output(ValueId value);
  View channels_last_output(ValueId value);
  void bind(ValueId value, View view) { values_[value].view = std::move(view); }

  View new_plain(const Shape& shape);
  View new_channels_last(const Shape& shape);

  void emit(KernelPtr kernel, std::vector<Operand> inputs, const Operand& output, Index multiply_adds = 0);
  void copy(const View& from, const View& to);
  void run_on_reference(const Node& node);

  // Whether a ReLU may have left zeros in the value.
  bool expects_zeros(ValueId value) const { return values_[value].expects_zeros; }
  void expect_zeros(ValueId value, bool expected) { values_[value].expects_zeros = expected; }

 private:
  struct Placement {
    std::optional<View> view;
    std::optional<View> home;
    std::optional<View> plain;  // Copies, kept for later readers.
    std::optional<View> channels_last;
    bool expects_zeros = false;
  };

  View add_buffer(Buffer::Kind kind, const Shape& shape, Tensor constant = {});

  const Graph& graph_;
  Resources& resources_;
  std::vector<Placement> values_;
  Program program_;
  ProfileRow row_;
};

}  // namespace netc::cpu
