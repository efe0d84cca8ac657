#pragma once

#include "graph/graph.h"

// Rewrites of an unfused graph that make its way back cheaper. Values keep their ids, and outputs stay.
namespace netc::gradient {

// A strided 1x1 convolution becomes a sampling, which siblings share, and an unstrided convolution. The gradient then
// multiplies only at the pixels that were read.
void sample_before_pointwise(Graph& graph);

// A run of per-channel multiplies and adds becomes one of each, or goes into the convolution before it. Unlike fuse(),
// this leaves nodes that compute the new weights, so that gradients still reach the user's.
void fold_channel_steps(Graph& graph);

}  // namespace netc::gradient
