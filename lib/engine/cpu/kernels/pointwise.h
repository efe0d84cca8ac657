#pragma once

#include "cpu/kernels/kernel.h"
#include "cpu/simd/plane.h"

// Kernels without weights whose output rows each depend on the same row of their inputs.
// Channels are contiguous, except where it says otherwise.
namespace netc::cpu {

// Between any strides.
// Between planes and pixels.
double transposing_cycles(Index pixels, Index channels, const Machine& machine);

KernelPtr make_copy(const Layout& input, const Layout& output, const Machine& machine);

// The layouts are those of x, of each step's operand, whose channel stride may also be 0, and of the output.
KernelPtr make_elementwise(Steps steps, const std::vector<Layout>& layouts, const Machine& machine);

// Within the limits of simd::interleave_each_row.
KernelPtr make_channel_shuffle(Index groups, const Layout& input, const Layout& output, const Machine& machine);

// Gives each channel as many times in a row as fill the output's.
KernelPtr make_channel_repeat(const Layout& input, const Layout& output, const Machine& machine);

KernelPtr make_softmax_over_channels(const Layout& input, const Layout& output, const Machine& machine);
KernelPtr make_softmax_over_width(const Layout& input, const Layout& output, const Machine& machine);

KernelPtr make_lrn(simd::ResponseNorm norm, const Layout& input, const Layout& output, const Machine& machine);
// The inputs are the gradient of its output, and its x.
KernelPtr make_lrn_gradient(simd::ResponseNorm norm, const Layout& input, const Layout& output, const Machine& machine);

// These two work on each pixel's channels.
KernelPtr make_standardization(float epsilon, const Layout& input, const Layout& output, const Machine& machine);
KernelPtr make_channel_reduction(op::Reduction method, const Layout& input, const Layout& output,
                                 const Machine& machine);

}  // namespace netc::cpu
