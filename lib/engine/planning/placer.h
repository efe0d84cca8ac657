#pragma once

#include <optional>
#include <vector>

#include "planning/convolution.h"
#include "planning/host_call.h"
#include "planning/memory.h"
#include "planning/weight_cache.h"

namespace netc {

// Knows where each value lies while a back end turns nodes into calls, and adds a copy only when a kernel needs a value
// otherwise. The back end gives the kernels.
class Placer {
 public:
  Placer(const Graph& graph, WeightCache<>& weights);
  virtual ~Placer() = default;

  const Graph& graph() const { return graph_; }
  WeightCache<>& weights() const { return weights_; }

  // Calls from now on are for this node.
  void begin(const Node& node);
  // Puts the outputs in their final form. Comes last.
  Memory place_outputs();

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
  View add_constant(Tensor tensor);

  void copy(const View& from, const View& to);
  void run_on_reference(const Node& node);

  // Whether a ReLU may have left zeros in the value.
  bool expects_zeros(ValueId value) const { return values_[value].expects_zeros; }
  void expect_zeros(ValueId value, bool expected) { values_[value].expects_zeros = expected; }

  // The inputs are x and each step's operand. Channels are contiguous, or an operand repeats along them.
  virtual void emit_steps(const Steps& steps, std::vector<Operand> inputs, const Operand& output) = 0;
  // Fills in the layouts of `conv`. Gives where the output lies.
  virtual View emit_convolution(Convolution conv, const ConvolutionViews& views, Index multiply_adds) = 0;
  // As one convolution for each phase of the stride, unless the back end knows better. x has its channels last.
  // Only a stride of 1 comes with a residual.
  virtual void emit_transposed(const Convolution& conv, const ConvolutionViews& views, Index multiply_adds);
  // The images with each channel so many times in a row, if the back end has a quick way to that.
  virtual std::optional<View> with_repeated_channels(ValueId /*images*/, Index /*times*/) { return {}; }
  // Pixels times a matrix of inputs x outputs. The inputs are x and perhaps a residual.
  virtual void emit_product(Convolution conv, std::vector<Operand> inputs, const Operand& output,
                            Index multiply_adds) = 0;

 protected:
  // Between any strides.
  virtual void emit_copy(const Operand& input, const Operand& output) = 0;
  virtual void emit_host_call(HostCall call) = 0;
  // The distance between pixels of so many channels.
  virtual Index pixel_stride(Index channels) const = 0;

  // The present node, as a call without views.
  HostCall whole_call(const Node& node, std::string kernel) const;

  const Memory& memory() const { return memory_; }

  // For a call of the present node.
  ProfileRow profile_row(std::string kernel, Index multiply_adds) const {
    return {row_.layers, std::move(kernel), row_.shape, multiply_adds};
  }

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
  WeightCache<>& weights_;
  std::vector<Placement> values_;
  Memory memory_;
  ProfileRow row_;
};

}  // namespace netc
