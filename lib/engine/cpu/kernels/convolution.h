#pragma once

#include <optional>

#include "cpu/kernels/kernel.h"
#include "cpu/resources.h"
#include "cpu/simd/activation.h"
#include "planning/convolution.h"

// The kernels that multiply by weights. Their inputs are x and, optionally, a residual.
// The output and the residual have their channels last, and one stride between all their pixels.
namespace netc::cpu {

// For the channels from `first` on.
inline simd::Activation activation_of(const PostOps& post_ops, Index first = 0) {
  return {post_ops.slopes.empty() ? nullptr : post_ops.slopes.data() + first, post_ops.lower, post_ops.upper};
}

// The cost of a way to convolve.
struct Estimate {
  double cycles = 0;
  Index weight_bytes = 0;
  double unfetching_cycles = 0;  // Those of `cycles` in which no weights are fetched.
};

// Any convolution whose windows lie inside the input. That may have any strides, unless it may skip the zeros.
KernelPtr make_direct_convolution(Convolution conv, bool may_skip, Resources& resources);
Estimate estimate_direct(const Convolution& conv, bool may_skip, const Machine& machine);

// For a narrow kernel on planes. The estimate is nothing if the convolution is not of that kind.
KernelPtr make_planar_convolution(const Convolution& conv, Resources& resources);
std::optional<Estimate> estimate_planar(const Convolution& conv, const Machine& machine);

// Likewise for a 3x3 kernel with strides of 1 on few channels, which are planes or lie last.
KernelPtr make_column_winograd(Convolution conv, Resources& resources);
std::optional<Estimate> estimate_column_winograd(const Convolution& conv, const Machine& machine);

// For a square kernel with strides of 1, from patches of `span` inputs a side, one of kWinogradSpans.
KernelPtr make_winograd_convolution(Convolution conv, int span, Resources& resources);
// Nothing if the convolution is not of that kind, or would take too much memory.
std::optional<Estimate> estimate_winograd(const Convolution& conv, int span, const Machine& machine);

// For one input and one output in each group, and no residual. It has one part, and needs no scratch memory.
KernelPtr make_depthwise_convolution(const Convolution& conv, Resources& resources);

// For a few pixels times a dense matrix of inputs x outputs, floats or halves, which is read where it lies.
KernelPtr make_vector_product(const Convolution& conv);

// For one column of pixels times a sparse matrix, which is read where it lies too. The estimate is in cycles.
KernelPtr make_pruned_product(Convolution conv, Resources& resources);
double estimate_pruned(const Convolution& conv, const Machine& machine);

}  // namespace netc::cpu
