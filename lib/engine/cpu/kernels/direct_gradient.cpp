#include <fmt/core.h>

#include "cpu/kernels/filter_gradient.h"
#include "cpu/simd/product.h"

namespace netc::cpu {
namespace {

constexpr Index kDensePixels = 128;  // In one step of the sums, whose panels then stay in the first-level cache.

// The products of a convolution, with the pixels as their depth. The rows are the first input's windows, read in place,
// and the second input takes the part of the weights.
class DirectGradient : public GradientKernel {
 public:
  DirectGradient(const FilterGradient& job, const Layout& first, bool swapped, const Machine& machine)
      : GradientKernel({job.groups, swapped ? job.group_outputs() : job.group_inputs() * job.taps(),
                        swapped ? job.group_inputs() : job.group_outputs(), job.pixels()},
                       limits_for(job), first, machine),
        machine_(machine),
        swapped_(swapped),
        is_pointwise_(job.is_pointwise()),
        group_stride_(job.group_inputs() * first.channel_stride),
        zeros_(block_width_) {
    const Index fitting = machine.l1_bytes * 3 / 4 / (simd::kMaskBits * machine.lanes * kFloatBytes);
    const Index skipping_vectors = std::clamp<Index>(fitting, 1, machine.skipping_vectors);
    const Index narrowest = machine.vectors(sizes_.columns) / ceil_div(sizes_.columns, block_width_);
    skips_ = is_pointwise_ && (swapped ? job.narrow_has_zeros : job.wide_has_zeros) && job.pixels() > kDensePixels &&
             narrowest / ceil_div(machine.vectors(block_width_), skipping_vectors) >= simd::kLeastSkippingVectors;
    panel_vectors_ = skips_ ? skipping_vectors : machine.strip_vectors;
    step_pixels_ = std::min(skips_ ? simd::kMaskBits : kDensePixels, job.pixels());

    for (Index row = 0; row < sizes_.rows; ++row) {
      const Index tap = row % job.taps();
      rows_.push_back(row / job.taps() * first.channel_stride +
                      first.offset(0, tap / job.x.taps * job.y.dilation, tap % job.x.taps * job.x.dilation));
    }
    for_each_row({{0, job.narrow.shape[0]}, {0, job.narrow.shape[2]}}, [&](Index image, Index y) {
      for (Index x = 0; x < job.narrow.shape[3]; ++x)
        pixels_.push_back(first.offset(image, y * job.y.stride, x * job.x.stride));
    });
    traits_.name = fmt::format("{} gradient {}x{}", skips_ ? "zero-skipping" : "direct", job.y.taps, job.x.taps);
    traits_.cycles = static_cast<double>(job.groups * sizes_.rows * machine.vectors(sizes_.columns)) *
                     static_cast<double>(job.pixels() + 8) / 2;
  }

  Index prepare(Index /*images*/, Index /*rows*/) override {
    return Scratch::bytes<float>(step_pixels_ * block_width_) + Scratch::bytes<float>(partial_floats()) +
           Scratch::bytes<float>(line_floats()) +
           Scratch::bytes<std::uint64_t>(block_rows_ + 2 * simd::kMasksReadAhead);
  }

 private:
  // Some pixels of one block.
  struct Step {
    const Block& block;
    Range pixels;
    const float* first;
    const float* panels;
    simd::Sums sums;
    std::array<simd::Lookahead, 2> ahead;  // The next step's pixels of each input.
  };

  // A block's sums stay in the second-level cache. Those that take one step are written at once, in long rows.
  static Sizes limits_for(const FilterGradient& job) {
    constexpr Index kLeastSlice = 768;
    if (job.pixels() > kDensePixels) return {.rows = 256, .columns = 256, .terms = kLeastSlice};
    return {.rows = 256, .columns = job.is_pointwise() ? 32768 / job.pixels() : 256, .terms = kLeastSlice};
  }

  bool writes_at_once() const { return swapped_ && sizes_.terms <= step_pixels_; }
  Index partial_stride() const { return block_width_ + kAlignmentFloats; }
  Index partial_floats() const { return writes_at_once() ? 0 : block_rows_ * partial_stride(); }
  Index line_floats() const { return skips_ ? block_rows_ * simd::kMaskBits : 0; }

  // Calls body(columns within the block, width, index, count) for each panel.
  template <class Body>
  void for_each_panel(const Block& block, const Body& body) const {
    const Range vectors{0, machine_.vectors(block.columns.size())};
    const Index count = ceil_div(vectors.size(), panel_vectors_);
    for (Index i = 0; i < count; ++i) {
      const Range piece = vectors.piece(i, count);
      body(Range{piece.begin * machine_.lanes, std::min(piece.end * machine_.lanes, block.columns.size())},
           piece.size() * machine_.lanes, i, count);
    }
  }

  // Nothing unless the block reads most of each pixel.
  static simd::Lookahead pixels_ahead(const Image& input, Index channels, Range pixels) {
    if (input.channel_stride != 1 || 4 * channels < 3 * input.channels) return {};
    return {input.at(0, 0) + pixels.begin * input.pixel_stride, pixels.size() * input.pixel_stride};
  }

  static simd::Lookahead share_of(const simd::Lookahead& all, Index index, Index count) {
    const Range piece = Range{0, all.floats}.piece(index, count);
    return {all.from + piece.begin, piece.size()};
  }

  static simd::Sums part_of(simd::Sums sums, Index row, Range columns) {
    sums.columns = columns.size();
    sums.start += row * sums.start_stride + columns.begin;
    sums.output += row * sums.output_stride + columns.begin;
    return sums;
  }

  void compute(std::span<const Image> inputs, const Block& block, Range terms, float* matrix,
               Scratch scratch) const override {
    auto* panels = scratch.take<float>(step_pixels_ * block_width_);
    const simd::Destination partial{scratch.take<float>(partial_floats()), partial_stride()};
    auto* lines = scratch.take<float>(line_floats());
    auto* masks = scratch.take<std::uint64_t>(0) + simd::kMasksReadAhead;
    const Image& second = inputs[1];
    const simd::Source columns{second.at(0, 0) + block.group * sizes_.columns + block.columns.begin,
                               second.pixel_stride};
    const Index steps = ceil_div(terms.size(), step_pixels_);
    for (Index i = 0; i < steps; ++i) {
      const Range pixels = terms.piece(i, steps);
      const Range next{pixels.end, std::min(pixels.end + step_pixels_, terms.end)};
      for_each_panel(block, [&](Range own, Index width, Index, Index) {
        float* panel = panels + own.begin * pixels.size();
        if (own.size() < width) std::fill_n(panel, pixels.size() * width, 0.0F);
        simd::copy_plane({columns.row(pixels.begin) + own.begin, columns.row_stride}, {panel, width},
                         {pixels.size(), own.size()});
      });
      Step step{block,
                pixels,
                inputs[0].at(0, 0) + block.group * group_stride_,
                panels,
                {0, i == 0 ? zeros_.data() : partial.data, i == 0 ? 0 : partial.row_stride, partial.data,
                 partial.row_stride}};
      if (is_pointwise_) step.ahead[0] = pixels_ahead(inputs[0], block.rows.size(), next);
      step.ahead[1] = pixels_ahead(second, block.columns.size(), next);
      if (swapped_ && i + 1 == steps) {
        step.sums.output = matrix + block.rows.begin * sizes_.columns + block.columns.begin;
        step.sums.output_stride = sizes_.columns;
      }
      if (skips_) {
        multiply_skipping(step, inputs[0].pixel_stride, lines, masks);
      } else {
        multiply_dense(step);
      }
    }
    if (!swapped_) store_transposed(partial, block.rows, block.columns, sizes_.rows, matrix);
  }

  void multiply_dense(const Step& step) const {
    constexpr Index kStreams = 12;  // Of rows that go straight to memory.
    const Range all{0, step.block.rows.size()};
    const Index bands = writes_at_once() ? ceil_div(all.size(), kStreams) : 1;
    const Index halves = writes_at_once() ? 1 : std::min<Index>(all.size(), 2);
    for (Index band = 0; band < bands; ++band) {
      for_each_panel(step.block, [&](Range columns, Index width, Index index, Index count) {
        for (Index half = 0; half < halves; ++half) {
          const Range rows = all.piece(band, bands).piece(half, halves);
          simd::multiply_dense({.input = step.first,
                                .rows = std::span(rows_).subspan(step.block.rows.begin + rows.begin, rows.size()),
                                .taps = std::span(pixels_).subspan(step.pixels.begin, step.pixels.size()),
                                .weights = step.panels + columns.begin * step.pixels.size(),
                                .weight_stride = width,
                                .lookahead = share_of(step.ahead[half], index, count)},
                               part_of(step.sums, rows.begin, columns));
        }
      });
    }
  }

  // Each channel's pixels become a line, whose zeros are then skipped.
  void multiply_skipping(const Step& step, Index pixel_stride, float* lines, std::uint64_t* masks) const {
    const Index all_rows = step.block.rows.size();
    const Index depth = step.pixels.size();
    simd::copy_plane({step.first + step.pixels.begin * pixel_stride + step.block.rows.begin, 1, pixel_stride},
                     {lines, simd::kMaskBits}, {all_rows, depth});
    simd::mark_nonzeros({all_rows, depth, simd::kMaskBits, lines, simd::kMaskBits, masks, 1});
    // Zero times a NaN or an infinity is NaN, so no zero may then be skipped.
    if (!simd::are_finite(step.panels, depth * machine_.whole_vectors(step.block.columns.size())))
      std::fill_n(masks, all_rows, ~std::uint64_t{0} >> (simd::kMaskBits - depth));
    const Index halves = std::min<Index>(all_rows, 2);
    for_each_panel(step.block, [&](Range columns, Index /*width*/, Index index, Index count) {
      for (Index half = 0; half < halves; ++half) {
        const Range rows = Range{0, all_rows}.piece(half, halves);
        const simd::MaskedRow line{rows.begin * simd::kMaskBits, rows.begin};
        simd::multiply_skipping({.input = lines,
                                 .masks = masks,
                                 .lines = &line,
                                 .step = {simd::kMaskBits, 1},
                                 .line_rows = rows.size(),
                                 .rows = rows.size(),
                                 .depth = depth,
                                 .weights = step.panels + columns.begin * depth,
                                 .lookahead = share_of(step.ahead[half], index, count)},
                                part_of(step.sums, rows.begin, columns));
      }
    });
  }

  Machine machine_;
  bool swapped_;
  bool is_pointwise_;
  bool skips_ = false;
  Index group_stride_;
  Index panel_vectors_ = 0;
  Index step_pixels_ = 0;
  std::vector<Index> rows_;    // For each row, where it lies in a window.
  std::vector<Index> pixels_;  // For each pixel, where its window starts.
  std::vector<float> zeros_;
};

}  // namespace

// Swapped sides need no transposing at the end, but the side with more channels makes the wider panels.
bool swaps_sides(const FilterGradient& job) {
  if (!job.is_pointwise()) return false;
  if (job.pixels() <= kDensePixels) return true;
  if (job.wide_has_zeros != job.narrow_has_zeros) return job.narrow_has_zeros;
  return job.group_inputs() >= std::min<Index>(job.group_outputs(), 256);
}

GradientKernelPtr make_direct_gradient(const FilterGradient& job, const Layout& first, bool swapped,
                                       const Machine& machine) {
  return std::make_unique<DirectGradient>(job, first, swapped, machine);
}

}  // namespace netc::cpu
