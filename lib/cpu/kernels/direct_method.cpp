#include "cpu/kernels/direct_method.h"

#include <cmath>

#include "cpu/simd/product.h"

namespace netc::cpu {

double skipping_ratio(Index block_inputs, Index vectors, double share) {
  constexpr double kLatency = 4.2;  // Of a multiply-add.
  const auto rows = static_cast<double>(simd::sparse_rows(vectors));
  const auto depth = static_cast<double>(block_inputs);
  const double sums = rows * static_cast<double>(vectors);
  const double multiplying = share * depth * std::max(kLatency, (sums + 1 / rows) / 2);
  const double starting_and_storing = 2.5 * sums + 6;
  const double marking = rows * depth / 16;
  return (multiplying + starting_and_storing + marking) / (depth * sums / 2 * 1.05);
}

DirectMethod choose_direct_method(const Convolution& conv, const Machine& machine) {
  constexpr Index kLeastPairedInputs = 16;  // Fewer do not repay adding up the pairs.
  const Index inputs = conv.group_inputs();
  const Index vectors = machine.vectors(conv.group_outputs());
  DirectMethod method{.panel_vectors = machine.strip_vectors};

  if (const Index paired = machine.vectors(2 * conv.group_outputs()); paired <= machine.paired_vectors) {
    if (conv.input.channel_stride != 1 || inputs % 2 != 0 || inputs < kLeastPairedInputs) return method;
    method.paired_vectors = paired;
    method.time_share = static_cast<double>(paired) / static_cast<double>(2 * vectors);
    return method;
  }
  if (!conv.expects_zeros) return method;

  // The blocks come out nearly equal, and one of them has to stay in the first-level cache.
  const Index block = std::min(inputs, machine.whole_vectors(ceil_div(inputs, ceil_div(inputs, simd::kMaskBits))));
  const Index fitting = machine.l1_bytes * 7 / 8 / (simd::kMaskBits * machine.lanes * kFloatBytes);
  const Index most = std::clamp<Index>(fitting, 1, simd::kMostSparseVectors);
  const Index narrowest = vectors / ceil_div(vectors, most);
  // A ReLU leaves about half of a pixel, and somewhat more of several.
  const double ratio = skipping_ratio(block, narrowest, 0.5 + 0.09 * std::log2(simd::sparse_rows(narrowest)));
  return ratio < 0.95
             ? DirectMethod{.may_skip = true, .block_inputs = block, .panel_vectors = most, .time_share = ratio}
             : method;
}

Estimate estimate_direct(const Convolution& conv, const Machine& machine) {
  constexpr Index kFinishDepth = 4;  // Starting and finishing a sum costs as much as this many more inputs.
  const Index depth = conv.taps() * conv.group_inputs();
  const Index vectors = conv.groups * machine.vectors(conv.group_outputs());
  const double dense =
      static_cast<double>(conv.output.pixels() * vectors) * static_cast<double>(depth + kFinishDepth) / 2;
  return {dense * choose_direct_method(conv, machine).time_share, depth * vectors * machine.lanes * kFloatBytes};
}

}  // namespace netc::cpu
