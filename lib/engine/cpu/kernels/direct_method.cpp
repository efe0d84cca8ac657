#include "cpu/kernels/direct_method.h"

#include "cpu/simd/product.h"

namespace netc::cpu {

DirectMethod choose_direct_method(const Convolution& conv, bool may_skip, const Machine& machine) {
  constexpr Index kLeastPairedInputs = 16;  // Fewer do not repay adding up the pairs.
  constexpr Index kPairingDepth = 6;        // That costs as much as this many more inputs.
  const Index inputs = conv.group_inputs();
  const Index vectors = machine.vectors(conv.group_outputs());
  const auto sums_bytes = [&](Index most) {
    return kMostBlockPixels * std::min(vectors, most) * machine.lanes * kFloatBytes;
  };
  DirectMethod method{.panel_vectors = machine.strip_vectors,
                      .sums_in_stages = sums_bytes(machine.strip_vectors) <= machine.workspace_bytes};

  // Pairs fill a last vector that would be half empty, and hide the latency of a single one.
  const Index paired = machine.vectors(2 * conv.group_outputs());
  const double paired_share = static_cast<double>(paired) / static_cast<double>(2 * vectors);
  const bool pays =
      vectors == 1 || paired_share * static_cast<double>(inputs + kPairingDepth) < static_cast<double>(inputs);
  if (pays && machine.paired_vectors >= std::min<Index>(paired, 2) && conv.input.channel_stride == 1 &&
      inputs % 2 == 0 && inputs >= kLeastPairedInputs) {
    method = {
        .paired = true, .panel_vectors = machine.paired_vectors, .sums_in_stages = false, .time_share = paired_share};
  }
  if (!may_skip || !conv.expects_zeros) return method;

  // The segments come out nearly equal, and one of them has to stay in the first-level cache.
  const Index segment = std::min(inputs, machine.whole_vectors(ceil_div(inputs, ceil_div(inputs, simd::kMaskBits))));
  const Index fitting = machine.l1_bytes * 7 / 8 / (simd::kMaskBits * machine.lanes * kFloatBytes);
  const Index most = std::clamp<Index>(fitting, 1, machine.skipping_vectors);
  const Index narrowest = vectors / ceil_div(vectors, most);
  const Index mask_bytes = conv.input.pixels() * ceil_div(inputs, segment) * Index{sizeof(std::uint64_t)};
  if (narrowest < simd::kLeastSkippingVectors || sums_bytes(most) + mask_bytes > machine.workspace_bytes) return method;
  // Cycles for a pair of pixels, of which a ReLU leaves about half.
  const auto depth = static_cast<double>(segment);
  const auto sums = static_cast<double>(narrowest);
  const double ratio = (0.55 * depth * sums + 2.5 * sums + 36) / ((depth + 2) * sums);
  return ratio < 0.95 * method.time_share
             ? DirectMethod{.skips = true, .segment_inputs = segment, .panel_vectors = most, .time_share = ratio}
             : method;
}

Estimate estimate_direct(const Convolution& conv, bool may_skip, const Machine& machine) {
  constexpr Index kFinishDepth = 4;  // Starting and finishing a sum costs as much as this many more inputs.
  const Index depth = conv.taps() * conv.group_inputs();
  const Index vectors = conv.groups * machine.vectors(conv.group_outputs());
  const double dense =
      static_cast<double>(conv.output.pixels() * vectors) * static_cast<double>(depth + kFinishDepth) / 2;
  const DirectMethod method = choose_direct_method(conv, may_skip, machine);
  // Rows of padding are all zeros.
  const auto rows_inside = static_cast<double>(conv.y.taps_inside(0, conv.input.height).size() +
                                               conv.y.taps_inside(conv.output.height - 1, conv.input.height).size());
  const auto taps = static_cast<double>(conv.y.taps);
  const double padding =
      method.skips ? (2 * taps - rows_inside) / taps / static_cast<double>(conv.output.height + 1) : 0;
  return {dense * method.time_share * (1 - padding), depth * vectors * machine.lanes * kFloatBytes};
}

}  // namespace netc::cpu
