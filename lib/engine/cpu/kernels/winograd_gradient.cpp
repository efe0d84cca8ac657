#include <fmt/core.h>

#include "cpu/kernels/filter_gradient.h"
#include "cpu/kernels/winograd_method.h"
#include "cpu/simd/product.h"

// The weights' gradient is itself a convolution, whose kernel is a patch of the narrow side, and whose outputs are the
// taps. The products of all the patches are summed before the one transform back.
namespace netc::cpu {
namespace {

constexpr Index kBlockSide = 64;

Index patch_side(const FilterGradient& job, int span) { return span + 1 - job.y.taps; }

Index count_patches(const FilterGradient& job, int span) {
  const auto along = [&](Index axis, const WindowAxis& reach) {
    return std::ssize(patch_starts(job.narrow.shape[axis], patch_side(job, span), reach.dilation));
  };
  return job.narrow.shape[0] * along(2, job.y) * along(3, job.x);
}

double winograd_gradient_cycles(const FilterGradient& job, int span, const Machine& machine) {
  const Index inputs = job.group_inputs();
  const Index vectors = machine.vectors(job.group_outputs());
  const Index transforms =
      machine.vectors(inputs) * ceil_div(job.group_outputs(), kBlockSide) + 2 * vectors * ceil_div(inputs, kBlockSide);
  const double for_patch = 0.6 * static_cast<double>(inputs * vectors) + 0.6 * span * static_cast<double>(transforms);
  return static_cast<double>(job.groups * span * span) *
         (static_cast<double>(count_patches(job, span)) * for_patch + 4 * static_cast<double>(inputs * vectors));
}

class WinogradGradient : public GradientKernel {
 public:
  WinogradGradient(const FilterGradient& job, int span, const Machine& machine)
      : GradientKernel({job.groups, job.group_inputs(), job.group_outputs(), count_patches(job, span)},
                       {.rows = kBlockSide, .columns = kBlockSide, .terms = 128}, as_images(job.wide).layout, machine),
        machine_(machine),
        y_(job.y),
        x_(job.x),
        span_(span),
        side_(patch_side(job, span)),
        planes_(Index{span} * span),
        row_width_(machine.whole_vectors(block_rows_)),
        down_(patch_starts(job.narrow.shape[2], side_, y_.dilation)),
        across_(patch_starts(job.narrow.shape[3], side_, x_.dilation)),
        matrix_(winograd_weight_matrix(span, static_cast<int>(side_))),
        zeros_(block_width_) {
    matrix_floats_ *= job.taps();
    for (Index i = 0; i < block_rows_; ++i) rows_.push_back(i);
    for (Index i = 0; i < kStepPatches; ++i) patches_.push_back(i * row_width_);
    traits_.name = fmt::format("winograd gradient F({},{})", y_.taps, side_);
    traits_.cycles = winograd_gradient_cycles(job, span, machine);
  }

  Index prepare(Index /*images*/, Index /*rows*/) override {
    return Scratch::bytes<float>(planes_ * wide_stride()) + Scratch::bytes<float>(planes_ * narrow_stride()) +
           Scratch::bytes<float>(planes_ * sums_stride()) + Scratch::bytes<float>(kRowsAtOnce * planes_ * block_width_);
  }

 private:
  static constexpr Index kStepPatches = 32;
  static constexpr Index kRowsAtOnce = 16;  // Whose taps are transposed together.

  // Between planes. The odd cache line keeps them out of each other's sets.
  Index wide_stride() const { return kStepPatches * row_width_ + kAlignmentFloats; }
  Index narrow_stride() const { return kStepPatches * block_width_ + kAlignmentFloats; }
  Index sums_stride() const { return block_rows_ * block_width_ + kAlignmentFloats; }

  simd::Patch<const float> patch_of(const Image& image, Index patch, Index side, bool is_padded, Index channel) const {
    const WindowAxis down{side, 1, is_padded ? y_.pad : 0, y_.dilation};
    const WindowAxis across{side, 1, is_padded ? x_.pad : 0, x_.dilation};
    const Index line = patch / std::ssize(across_);
    const Index y = down_[line % std::ssize(down_)];
    const Index x = across_[patch % std::ssize(across_)];
    return patch_inside(image, line / std::ssize(down_), channel, {down, y, image.height}, {across, x, image.width});
  }

  void compute(std::span<const Image> inputs, const Block& block, Range terms, float* matrix,
               Scratch scratch) const override {
    auto* wide = scratch.take<float>(planes_ * wide_stride());
    auto* narrow = scratch.take<float>(planes_ * narrow_stride());
    auto* sums = scratch.take<float>(planes_ * sums_stride());
    auto* taps = scratch.take<float>(0);
    const Index steps = ceil_div(terms.size(), kStepPatches);
    for (Index step = 0; step < steps; ++step) {
      const Range patches = terms.piece(step, steps);
      for (Index i = 0; i < patches.size(); ++i) {
        const Index patch = patches.begin + i;
        simd::transform_input({span_,
                               block.rows.size(),
                               patch_of(inputs[0], patch, span_, true, block.group * sizes_.rows + block.rows.begin),
                               {span_},
                               {span_},
                               wide + i * row_width_,
                               wide_stride()});
        transform_narrow(patch_of(inputs[1], patch, side_, false, block.group * sizes_.columns + block.columns.begin),
                         block.columns.size(), taps, narrow + i * block_width_);
      }
      for (Index plane = 0; plane < planes_; ++plane) {
        multiply(wide + plane * wide_stride(), narrow + plane * narrow_stride(), block, patches.size(), step == 0,
                 sums + plane * sums_stride());
      }
    }
    transform_back(sums, block, taps, matrix);
    const Index filter = y_.taps * x_.taps;
    for (Index column = block.columns.begin; column < block.columns.end; ++column) {
      float* weights = matrix + (column * sizes_.rows + block.rows.begin) * filter;
      if (simd::are_finite(weights, block.rows.size() * filter)) continue;
      for (Index i = 0; i < block.rows.size() * filter; ++i) {
        if (std::isfinite(weights[i])) continue;
        weights[i] = sum_directly(inputs, block.group, block.rows.begin + i / filter, column, i % filter, terms);
      }
    }
  }

  // The transforms spread a NaN to other taps, and make one of an infinity.
  float sum_directly(std::span<const Image> inputs, Index group, Index row, Index column, Index tap,
                     Range terms) const {
    double sum = 0;
    for (Index patch = terms.begin; patch < terms.end && !std::isnan(sum); ++patch) {
      const auto wide = patch_of(inputs[0], patch, span_, true, group * sizes_.rows + row);
      const auto narrow = patch_of(inputs[1], patch, side_, false, group * sizes_.columns + column);
      const Index down = tap / x_.taps;
      const Index across = tap % x_.taps;
      for (Index y = std::max<Index>(wide.top - down, 0); y < std::min(narrow.bottom, wide.bottom - down); ++y) {
        for (Index x = std::max<Index>(wide.left - across, 0); x < std::min(narrow.right, wide.right - across); ++x)
          sum += double{*narrow.at(y, x)} * *wide.at(y + down, x + across);
      }
    }
    return static_cast<float>(sum);
  }

  void transform_narrow(const simd::Patch<const float>& patch, Index channels, float* taps, float* planes) const {
    const Index width = machine_.whole_vectors(channels);
    if (patch.bottom < side_ || patch.right < side_ || channels < width) std::fill_n(taps, side_ * side_ * width, 0.0F);
    for (Index y = 0; y < patch.bottom; ++y) {
      simd::copy_plane({patch.data + y * patch.row_stride, patch.pixel_stride}, {taps + y * side_ * width, width},
                       {patch.right, channels});
    }
    simd::transform_weights(
        {span_, static_cast<int>(side_), matrix_.data(), width, taps, width, planes, narrow_stride()});
  }

  void multiply(const float* wide, const float* narrow, const Block& block, Index patches, bool is_first,
                float* sums) const {
    const Index width = machine_.whole_vectors(block.columns.size());
    const Index strip = machine_.strip_vectors * machine_.lanes;
    for (Index first = 0; first < width; first += strip) {
      simd::multiply_dense({.input = wide,
                            .rows = std::span(rows_).first(block.rows.size()),
                            .taps = std::span(patches_).first(patches),
                            .weights = narrow + first,
                            .weight_stride = block_width_},
                           {std::min(strip, width - first), is_first ? zeros_.data() : sums + first,
                            is_first ? 0 : block_width_, sums + first, block_width_});
    }
  }

  void transform_back(const float* sums, const Block& block, float* taps, float* matrix) const {
    const Index kernel = y_.taps;
    const Index count = kernel * kernel;
    for (Index first = 0; first < block.rows.size(); first += kRowsAtOnce) {
      const Index rows = std::min(kRowsAtOnce, block.rows.size() - first);
      for (Index i = 0; i < rows; ++i) {
        simd::transform_output(
            {.span = span_,
             .side = static_cast<int>(kernel),
             .channels = block.columns.size(),
             .planes = sums + (first + i) * block_width_,
             .plane_stride = sums_stride(),
             .planes_down = span_,
             .planes_across = span_,
             .bias = zeros_.data(),
             .output = {taps + i * count * block_width_, kernel * block_width_, block_width_, 0, kernel, 0, kernel}});
      }
      const Index row = block.rows.begin + first;
      store_transposed({taps, block_width_}, {row * count, (row + rows) * count}, block.columns, sizes_.rows * count,
                       matrix);
    }
  }

  Machine machine_;
  WindowAxis y_;
  WindowAxis x_;
  int span_;
  Index side_;  // Of a patch of the narrow side.
  Index planes_;
  Index row_width_;
  std::vector<Index> down_;  // Where the patches start, as is the next.
  std::vector<Index> across_;
  std::vector<float> matrix_;
  std::vector<Index> rows_;  // These two make the dense product a plain one.
  std::vector<Index> patches_;
  std::vector<float> zeros_;
};

}  // namespace

std::optional<int> choose_gradient_span(const FilterGradient& job, const Machine& machine) {
  const Index kernel = job.y.taps;
  if (kernel != job.x.taps || kernel < 3 || job.y.stride != 1 || job.x.stride != 1) return {};
  std::optional<int> best;
  double least =
      static_cast<double>(job.groups * job.group_inputs() * job.taps() * machine.vectors(job.group_outputs())) *
      static_cast<double>(job.pixels()) / 2;
  for (const int span : kWinogradSpans) {
    const Index scratch_bytes = 2 * kBlockSide * kBlockSide * span * span * kFloatBytes;
    if (patch_side(job, span) < 3 || scratch_bytes > machine.workspace_bytes) continue;
    const double cycles = winograd_gradient_cycles(job, span, machine);
    if (cycles >= least) continue;
    least = cycles;
    best = span;
  }
  return best;
}

GradientKernelPtr make_winograd_gradient(const FilterGradient& job, int span, const Machine& machine) {
  return std::make_unique<WinogradGradient>(job, span, machine);
}

}  // namespace netc::cpu
