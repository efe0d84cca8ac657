#include <fmt/core.h>

#include "cpu/kernels/direct_convolution.h"

namespace netc::cpu {
namespace {

// Two inputs that share each vector fill a last one that would be half empty, and hide the latency of a single one.
// Gives the time against the plain product's, or nothing where that does not pay.
std::optional<double> paired_time_share(const Convolution& conv, const Machine& machine) {
  constexpr Index kLeastPairedInputs = 16;  // Fewer do not repay adding up the pairs.
  constexpr Index kPairingDepth = 6;        // That costs as much as this many more inputs.
  const Index inputs = conv.group_inputs();
  const Index vectors = machine.vectors(conv.group_outputs());
  const Index paired = machine.vectors(2 * conv.group_outputs());
  const double share = static_cast<double>(paired) / static_cast<double>(2 * vectors);
  const bool pays = vectors == 1 || share * static_cast<double>(inputs + kPairingDepth) < static_cast<double>(inputs);
  const bool suits = machine.paired_vectors >= std::min<Index>(paired, 2) && conv.input.channel_stride == 1 &&
                     inputs % 2 == 0 && inputs >= kLeastPairedInputs;
  return pays && suits ? std::optional(share) : std::nullopt;
}

class DenseConvolution : public DirectConvolution {
 public:
  DenseConvolution(const Convolution& conv, bool paired, bool in_stages, Resources& resources)
      : DirectConvolution(conv, resources.machine,
                          paired ? cut_into_paired_panels(conv, resources.machine)
                                 : cut_into_panels(conv, resources.machine.strip_vectors, resources.machine),
                          {"direct", estimate_dense(conv, resources.machine),
                           conv.group_inputs() * conv.input.channel_stride, in_stages}),
        tap_inputs_(paired ? 2 : 1),
        in_stages_(in_stages) {
    for (Index tap = 0; tap < conv.taps(); ++tap) {
      for (Index c = 0; c < conv.group_inputs(); c += tap_inputs_)
        taps_.push_back(tap_offset(tap) + c * conv.input.channel_stride);
    }
    weights_ = resources.weights.get(
        conv.weights, fmt::format("panels {} {} {}", conv.groups, panels_.size(), paired),
        [&] { return (paired ? pack_paired_panels : pack_panels)(conv, panels_, resources.team); });
  }

 private:
  void multiply(const Work& work, const Panel& panel, Range pixels) const override {
    if (&panel != &panels_[work.tile.parts.begin] || conv_.input.channel_stride == 1)
      return multiply_fetching(work, panel, pixels, streamed_input(work, pixels));
    // The processor does not follow so many rows of planes. Each piece of the pixels fetches one plane's next rows.
    const std::span<const Index> places = windows(work, pixels);
    const Index length = std::abs(places.back() - places.front());
    const float* next = work.input + places.back() + (work.tile.backwards ? -length : tap_offset(conv_.taps() - 1));
    const Index planes = std::min(conv_.group_inputs(), pixels.size());
    for (Index plane = 0; plane < planes; ++plane) {
      multiply_fetching(work, panel, pixels.piece(work.tile.in_turn(plane, planes), planes),
                        {next + plane * conv_.input.channel_stride, length});
    }
  }

  simd::Lookahead streamed_input(const Work& work, Range pixels) const {
    constexpr Index kFloatsAhead = 2048;
    if (!work.tile.starts_chain || work.tile.backwards || !machine_.streams(conv_.input)) return {};
    return {work.input + windows(work, pixels)[0] + kFloatsAhead,
            pixels.size() * conv_.input.pixel_stride * conv_.x.stride};
  }

  // Fetches `inputs` meanwhile, unless there are none, or the weights need it more.
  void multiply_fetching(const Work& work, const Panel& panel, Range pixels, simd::Lookahead inputs) const {
    const Range all{0, std::ssize(taps_)};
    const Index stride = tap_inputs_ * panel.width;
    const float* weights = weights_.data() + all.end * tap_inputs_ * panel.start;
    const Index stages = in_stages_ ? ceil_div(all.end * stride * kFloatBytes, machine_.l2_bytes / 6) : 1;
    for (Index stage = 0; stage < stages; ++stage) {
      const Range depths = all.piece(stage, stages);
      const simd::Lookahead next_weights{weights + depths.end * stride, depths.size() * stride};
      simd::multiply_dense({.input = work.input,
                            .rows = windows(work, pixels),
                            .taps = std::span(taps_).subspan(depths.begin, depths.size()),
                            .weights = weights + depths.begin * stride,
                            .weight_stride = stride,
                            .lookahead = stages == 1 && inputs.floats > 0 ? inputs : next_weights,
                            .paired = tap_inputs_ == 2},
                           sums(work, panel, pixels, stage == 0, stage + 1 == stages));
    }
  }

  Index tap_inputs_;
  bool in_stages_;           // Which keeps the weights in the cache, but takes scratch memory.
  std::vector<Index> taps_;  // For each depth, where it lies in a window.
  Tensor weights_;
};

}  // namespace

KernelPtr make_dense_convolution(const Convolution& conv, Resources& resources) {
  const Machine& machine = resources.machine;
  const bool paired = paired_time_share(conv, machine).has_value();
  const bool in_stages = !paired && partial_sums_bytes(conv, machine.strip_vectors, machine) <= machine.workspace_bytes;
  return std::make_unique<DenseConvolution>(conv, paired, in_stages, resources);
}

Estimate estimate_dense(const Convolution& conv, const Machine& machine) {
  Estimate estimate = estimate_plain_product(conv, machine);
  estimate.cycles *= paired_time_share(conv, machine).value_or(1);
  return estimate;
}

}  // namespace netc::cpu
