#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "base/tensor.h"
#include "planning/view.h"

namespace netc {

// What is added to and done with each sum.
struct PostOps {
  std::vector<float> bias;    // By channel, with slack for a whole vector to be read at any of them.
  std::vector<float> slopes;  // Likewise, or empty.
  float lower = -std::numeric_limits<float>::infinity();
  float upper = std::numeric_limits<float>::infinity();
  bool residual = false;
};

struct Convolution {
  Layout input;
  Layout output;
  WindowAxis y;
  WindowAxis x;
  Index groups = 1;
  Tensor weights;  // Outputs x inputs per group x taps or, if there are only two axes, inputs x outputs.
  PostOps post_ops;
  bool expects_zeros = false;                               // In the input.
  Range filled_rows{0, std::numeric_limits<Index>::max()};  // The input's other rows are padding that was written out.
  // If set, tells the kernel's own taps from the zeros that fill it up. Those would spread a NaN.
  std::function<bool(Index y, Index x, Index input)> has_tap;

  std::span<const float> biases() const { return std::span(post_ops.bias).first(output.channels); }
  bool pads_widely() const {
    return y.pads_widely(output.height, input.height) || x.pads_widely(output.width, input.width);
  }
  Index taps() const { return y.taps * x.taps; }
  Index group_inputs() const { return input.channels / groups; }
  Index group_outputs() const { return output.channels / groups; }
};

inline constexpr Index kMostPlanarChannels = 4;  // So few are best left in planes, as a net's first layer finds them.

// The views are N x C x H x W. The output and the residual have their channels last; x may lie in any way.
struct ConvolutionViews {
  View x;
  View output;
  std::optional<View> residual;
  bool may_move = false;  // The output, to wherever and however the back end likes.
};

// Such a convolution takes no residual.
inline bool is_depthwise(Index groups, Index inputs, Index outputs) {
  return groups > 1 && groups == inputs && groups == outputs;
}

}  // namespace netc
