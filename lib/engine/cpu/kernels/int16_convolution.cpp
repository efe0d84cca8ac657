#include <fmt/core.h>

#include "cpu/kernels/direct_convolution.h"
#include "cpu/kernels/int16.h"

namespace netc::cpu {
namespace {

// Each segment of each tap has its own scales, and so is one stage of the sums.
bool has_stages(const Convolution& conv) { return conv.taps() * Segments(conv.group_inputs()).count() > 1; }

class Int16Convolution : public DirectConvolution {
 public:
  Int16Convolution(const Convolution& conv, Resources& resources)
      : DirectConvolution(conv, resources.machine, cut_for_threads(conv, resources),
                          {"direct", estimate_int16(conv, resources.machine).value_or(Estimate{}),
                           Segments(conv.group_inputs()).all_words(), has_stages(conv)}),
        segments_(conv.group_inputs()), unit_(segments_.unit_for(conv.group_outputs(), machine_)) {
    weights_ = resources.weights.get(conv.weights, fmt::format("int16 {} {}", conv.groups, panels_.size()), [&] {
      Tensor packed = Tensor::uninitialized({conv.taps() * segments_.all_words() * total_width(panels_)});
      for_each_piece(conv, panels_, segments_.length(), resources.team, [&](const Panel& panel, Range inputs) {
        const auto floats = std::make_unique_for_overwrite<float[]>(conv.taps() * inputs.size() * panel.width);
        pack_panel(conv, panel, inputs, floats.get());
        pack_segments(segments_, panel, inputs, conv.taps(), floats.get(), packed.writable().data());
      });
      return packed;
    });
  }

 private:
  void multiply(const Work& work, const Panel& panel, Range pixels) const override {
    simd::DenseProduct product{.rows = windows(work, pixels),
                               .weights = weights_.data() + conv_.taps() * segments_.all_words() * panel.start};
    const Index count = segments_.count();
    for (Index tap = 0; tap < conv_.taps(); ++tap) {
      for (Index segment = 0; segment < count; ++segment) {
        const Index words = segments_.words(segment);
        const Index floats = (simd::kHeaderWords + words) * panel.width;
        product.input = work.input + tap_offset(tap) + segments_.start(segment);
        product.lookahead = {product.weights + floats, floats};
        const bool is_last = tap + 1 == conv_.taps() && segment + 1 == count;
        simd::multiply_int16(product, {words, unit_}, sums(work, panel, pixels, tap + segment == 0, is_last));
        product.weights += floats;
      }
    }
  }

  Segments segments_;
  simd::Int16Unit unit_;
  Tensor weights_;
};

}  // namespace

KernelPtr make_int16_convolution(const Convolution& conv, Resources& resources) {
  return std::make_unique<Int16Convolution>(conv, resources);
}

std::optional<Estimate> estimate_int16(const Convolution& conv, const Machine& machine) {
  if (has_stages(conv) && partial_sums_bytes(conv, machine.strip_vectors, machine) > machine.workspace_bytes) return {};
  const Segments segments(conv.group_inputs());
  const Index vectors = machine.vectors(conv.group_outputs());
  const Index products = conv.groups * conv.taps();
  return Estimate{static_cast<double>(conv.output.pixels() * products) * segments.multiplying_cycles(conv.group_outputs(), machine),
                  products * segments.all_words() * vectors * machine.lanes * kFloatBytes};
}

}  // namespace netc::cpu
