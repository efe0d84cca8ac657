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
        segments_(conv.group_inputs()),
        unit_(segments_.unit_for(conv.group_outputs(), machine_)) {
    weights_ = resources.weights.get(conv.weights, fmt::format("int16 {} {}", conv.groups, panels_.size()), [&] {
      Tensor packed = Tensor::uninitialized({conv.taps() * segments_.all_words() * total_width(panels_)});
      for_each_piece(conv, panels_, segments_.length(), resources.team, [&](const Panel& panel, Range inputs) {
        const Index count = conv.taps() * inputs.size() * panel.width;
        const auto floats = std::make_unique_for_overwrite<float[]>(count);
        pack_panel(conv, panel, inputs, floats.get());
        std::rotate(floats.get(), floats.get() + tap_at(0) * inputs.size() * panel.width, floats.get() + count);
        pack_segments(segments_, panel, inputs, conv.taps(), floats.get(), packed.writable().data());
      });
      return packed;
    });
  }

 private:
  // The first and the last stage take every pixel, so they are from the middle of the kernel, where there is no
  // padding.
  Index tap_at(Index turn) const { return (turn + conv_.taps() / 2) % conv_.taps(); }

  // Leaves out the rows in which the tap meets only padding.
  Range pixels_inside(const Tile& tile, Range pixels, Index tap) const {
    if (tile.images.size() > 1) return pixels;
    WindowAxis down = conv_.y;
    down.pad = conv_.filled_rows.begin;
    const Range rows = down.outputs_inside(tap / conv_.x.taps, conv_.output.height, conv_.filled_rows.size());
    return {std::max(pixels.begin, (rows.begin - tile.rows.begin) * conv_.output.width),
            std::min(pixels.end, (rows.end - tile.rows.begin) * conv_.output.width)};
  }

  void multiply(const Work& work, const Panel& panel, Range pixels) const override {
    const float* weights = weights_.data() + conv_.taps() * segments_.all_words() * panel.start;
    const Index count = segments_.count();
    for (Index turn = 0; turn < conv_.taps(); ++turn) {
      const bool is_end = turn == 0 || turn + 1 == conv_.taps();
      const Range taken = is_end ? pixels : pixels_inside(work.tile, pixels, tap_at(turn));
      Work part = work;
      if (taken.size() > 0) part.partial_sums += std::abs(work.first_of(taken) - work.first_of(pixels)) * panel.width;
      for (Index segment = 0; segment < count; ++segment) {
        const Index words = segments_.words(segment);
        const Index floats = (simd::kHeaderWords + words) * panel.width;
        weights += floats;
        if (taken.size() <= 0) continue;
        simd::multiply_int16(
            {.input = work.input + tap_offset(tap_at(turn)) + segments_.start(segment),
             .rows = windows(work, taken),
             .weights = weights - floats,
             .lookahead = {weights, floats}},
            {words, unit_},
            sums(part, panel, taken, turn + segment == 0, turn + 1 == conv_.taps() && segment + 1 == count));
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
  return Estimate{static_cast<double>(conv.output.pixels() * products) * share_of_rows_inside(conv) *
                      segments.multiplying_cycles(conv.group_outputs(), machine),
                  products * segments.all_words() * vectors * machine.lanes * kFloatBytes};
}

}  // namespace netc::cpu
