#include <fmt/core.h>

#include "cpu/kernels/direct_convolution.h"

namespace netc::cpu {
namespace {

// A sparse product waits for each segment's weights to enter the first-level cache.
constexpr double kSkippingBytesPerCycle = 16;

// That one mask covers. The segments come out nearly equal.
Index segment_inputs(const Convolution& conv, const Machine& machine) {
  const Index inputs = conv.group_inputs();
  return std::min(inputs, machine.whole_vectors(ceil_div(inputs, ceil_div(inputs, simd::kMaskBits))));
}

// One segment of a panel has to stay in the first-level cache.
Index most_panel_vectors(const Machine& machine) {
  const Index fitting = machine.l1_bytes * 7 / 8 / (simd::kMaskBits * machine.lanes * kFloatBytes);
  return std::clamp<Index>(fitting, 1, machine.skipping_vectors);
}

class SkippingConvolution : public DirectConvolution {
 public:
  SkippingConvolution(const Convolution& conv, Resources& resources)
      : DirectConvolution(conv, resources.machine,
                          cut_into_panels(conv, most_panel_vectors(resources.machine), resources.machine),
                          {.name = "zero-skipping",
                           .estimate = estimate_skipping(conv, resources.machine).value_or(Estimate{}),
                           .group_stride = conv.group_inputs(),
                           .piece_pixels = 2}),  // The product pairs them.
        segment_inputs_(segment_inputs(conv, machine_)),
        pixel_masks_(ceil_div(conv.group_inputs(), segment_inputs_)) {
    weights_ = resources.weights.get(conv.weights, fmt::format("panels {} {} false", conv.groups, panels_.size()),
                                     [&] { return pack_panels(conv, panels_, resources.team); });
    traits_.pass_cycles = static_cast<double>(traits_.weight_bytes) / kSkippingBytesPerCycle;
  }

  Index prepare(Index images, Index rows) override {
    const Index image_pixels = ((rows - 1) * conv_.y.stride + conv_.y.extent()) * conv_.input.width;
    for_each_row({{0, images}, {0, rows}}, [&](Index image, Index y) {
      const Index row = y * conv_.y.stride;
      lines_.push_back(
          {conv_.input.offset(image, row, 0), (image * image_pixels + row * conv_.input.width) * pixel_masks_});
    });
    return DirectConvolution::prepare(0, 0) +
           Scratch::bytes<std::uint64_t>(images * image_pixels * pixel_masks_ + 2 * mask_margin());
  }

 private:
  Index mask_margin() const { return simd::kMasksReadAhead * conv_.x.stride * pixel_masks_; }

  // For each input pixel, for each segment.
  std::uint64_t* masks(const Work& work) const { return Scratch(work.scratch).take<std::uint64_t>(0) + mask_margin(); }

  void start_group(const Work& work, Index images, Index rows) const override {
    const Layout& input = conv_.input;
    // A stride with one tap leaves pixels unread.
    const Index down = conv_.y.taps == 1 ? conv_.y.stride : 1;
    const Index across = conv_.x.taps == 1 ? conv_.x.stride : 1;
    const Index columns = ceil_div(input.width, across);
    const Index x = work.first_of({0, columns}) * across;
    const Range lines{0, ceil_div(rows, down)};
    for (Index image = 0; image < images; ++image) {
      for (Index line = 0; line < lines.end; ++line) {
        const Index y = (work.first_of(lines) + work.direction * line) * down;
        simd::mark_nonzeros({.rows = columns,
                             .depth = conv_.group_inputs(),
                             .segment_depth = segment_inputs_,
                             .input = work.input + input.offset(image, y, x),
                             .input_stride = work.direction * across * input.pixel_stride,
                             .masks = masks(work) + ((image * rows + y) * input.width + x) * pixel_masks_,
                             .mask_stride = work.direction * across * pixel_masks_});
      }
    }
  }

  void multiply(const Work& work, const Panel& panel, Range pixels) const override {
    constexpr Index kLeastPixelsToPrefetch = 4;  // Fewer leave so many weights unread that fetching all would lose.
    const Index inputs = conv_.group_inputs();
    const Index depth = conv_.taps() * inputs;
    const Index first = work.first_of(pixels);
    simd::ZeroSkippingProduct product{
        .lines = &lines_[first / conv_.output.width],
        .step = {conv_.x.stride * conv_.input.pixel_stride, conv_.x.stride * pixel_masks_},
        .line_rows = conv_.output.width,
        .first_row = first % conv_.output.width,
        .rows = pixels.size(),
        .direction = work.direction,
        .weights = weights_.data() + depth * panel.start,
        .claimed_stride = work.direction * conv_.output.pixel_stride};
    Range depths;
    for (Index tap = 0; tap < conv_.taps(); ++tap) {
      const Index pixel =
          tap / conv_.x.taps * conv_.y.dilation * conv_.input.width + tap % conv_.x.taps * conv_.x.dilation;
      product.masks = masks(work) + pixel * pixel_masks_;
      for (Index input = 0; input < inputs; input += segment_inputs_, ++product.masks) {
        product.input = work.input + tap_offset(tap) + input;
        product.depth = std::min(segment_inputs_, inputs - input);
        depths = {depths.end, depths.end + product.depth};
        const bool claims = work.tile.contested && depths.end < depth && depths.end + segment_inputs_ >= depth;
        product.claimed = claims ? work.output + first * conv_.output.pixel_stride + panel.first : nullptr;
        const float* next = product.weights + product.depth * panel.width;
        if (pixels.size() >= kLeastPixelsToPrefetch) product.lookahead = {next, segment_inputs_ * panel.width};
        simd::multiply_skipping(product, sums(work, panel, pixels, depths.begin == 0, depths.end == depth));
        product.weights = next;
      }
    }
  }

  Index segment_inputs_;
  Index pixel_masks_;
  std::vector<simd::MaskedRow> lines_;  // Where each row of a tile starts.
  Tensor weights_;
};

}  // namespace

KernelPtr make_skipping_convolution(const Convolution& conv, Resources& resources) {
  return std::make_unique<SkippingConvolution>(conv, resources);
}

std::optional<Estimate> estimate_skipping(const Convolution& conv, const Machine& machine) {
  const Index segment = segment_inputs(conv, machine);
  const Index most = most_panel_vectors(machine);
  const Index vectors = machine.vectors(conv.group_outputs());
  const Index narrowest = vectors / ceil_div(vectors, most);
  const Index mask_bytes = conv.input.pixels() * ceil_div(conv.group_inputs(), segment) * Index{sizeof(std::uint64_t)};
  if (!conv.expects_zeros || narrowest < simd::kLeastSkippingVectors ||
      partial_sums_bytes(conv, most, machine) + mask_bytes > machine.workspace_bytes) {
    return {};
  }
  // Cycles for a pair of pixels, of which a ReLU leaves about half.
  const auto depth = static_cast<double>(segment);
  const auto sums = static_cast<double>(narrowest);
  const double pair_cycles = machine.lanes == 8 ? 70 : 36;  // As measured with AVX2, and with AVX-512.
  Estimate estimate = estimate_plain_product(conv, machine);
  estimate.cycles *= (0.55 * depth * sums + 2.5 * sums + pair_cycles) / ((depth + 2) * sums);
  if (estimate.cycles >= 0.95 * estimate_dense(conv, machine).cycles) return {};
  estimate.cycles *= share_of_rows_inside(conv);  // Padding is all zeros.
  return estimate;
}

}  // namespace netc::cpu
