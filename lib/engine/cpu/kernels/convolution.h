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

// What a profile adds to the name of a kernel that multiplies in this type.
inline std::string_view name_suffix(NumberType type) { return type == NumberType::kInt16 ? " int16" : ""; }

// The cost of a way to convolve.
struct Estimate {
  double cycles = 0;
  Index weight_bytes = 0;
  double unfetching_cycles = 0;  // Those of `cycles` in which no weights are fetched.
};

// For any convolution whose windows lie inside the input, which may have any strides.
KernelPtr make_dense_convolution(const Convolution& conv, Resources& resources);
Estimate estimate_dense(const Convolution& conv, const Machine& machine);

// The same for an input with its channels last. The estimate is nothing unless enough zeros are expected.
KernelPtr make_skipping_convolution(const Convolution& conv, Resources& resources);
std::optional<Estimate> estimate_skipping(const Convolution& conv, const Machine& machine);

// The same for the output of make_quantize().
KernelPtr make_int16_convolution(const Convolution& conv, Resources& resources);
std::optional<Estimate> estimate_int16(const Convolution& conv, const Machine& machine);

// For a narrow kernel on planes. The estimate is nothing if the convolution is not of that kind.
KernelPtr make_planar_convolution(const Convolution& conv, Resources& resources);
std::optional<Estimate> estimate_planar(const Convolution& conv, const Machine& machine);

// For few outputs, which it gives as planes. The input is padded, and has each channel as a plane for every phase of
// the stride across. The estimate is for the convolution as it was before that.
KernelPtr make_pixel_convolution(const Convolution& conv, Resources& resources);
std::optional<Estimate> estimate_pixel_convolution(const Convolution& conv, const Machine& machine);

// For a 3x3 kernel with strides of 1 on few channels, which are planes or lie last. Others have no estimate.
KernelPtr make_column_winograd(const Convolution& conv, Resources& resources);
std::optional<Estimate> estimate_column_winograd(const Convolution& conv, const Machine& machine);

struct WinogradForm {
  int span = 0;                         // Of a patch: one of kWinogradSpans.
  NumberType type = NumberType::kFp32;  // Of the products. The transforms are always in fp32.
};

// For a square kernel with strides of 1.
KernelPtr make_winograd_convolution(const Convolution& conv, WinogradForm form, Resources& resources);
// Nothing if the convolution is not of that kind, or would take too much memory.
std::optional<Estimate> estimate_winograd(const Convolution& conv, WinogradForm form, const Machine& machine);

// For one input and one output in each group, and no residual. It has one part, and needs no scratch memory.
KernelPtr make_depthwise_convolution(const Convolution& conv, Resources& resources);

// For a few pixels times a dense matrix of inputs x outputs, floats or halves, which is read where it lies.
// A fast machine reads a large one from a copy in halves.
KernelPtr make_vector_product(const Convolution& conv, Resources& resources);

// For one column of pixels times a sparse matrix, which is read where it lies too. The estimate is in cycles.
KernelPtr make_pruned_product(Convolution conv, Resources& resources);
double estimate_pruned(const Convolution& conv, const Machine& machine);

}  // namespace netc::cpu
