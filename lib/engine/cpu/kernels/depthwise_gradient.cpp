#include <fmt/core.h>

#include "cpu/kernels/filter_gradient.h"
#include "cpu/simd/gradient.h"

namespace netc::cpu {
namespace {

// Its matrix is taps x channels, and its terms are the narrow side's rows.
class DepthwiseGradient : public GradientKernel {
 public:
  DepthwiseGradient(const FilterGradient& job, const Machine& machine)
      : GradientKernel({1, job.taps(), job.groups, job.narrow.shape[0] * job.narrow.shape[2]},
                       {.rows = job.taps(), .columns = 128, .terms = 8}, as_images(job.wide).layout, machine),
        y_(job.y),
        x_(job.x) {
    traits_.name = fmt::format("depthwise gradient {}x{}", y_.taps, x_.taps);
    traits_.cycles = static_cast<double>(job.pixels() * job.taps() * machine.vectors(job.groups));
  }

  Index prepare(Index /*images*/, Index /*rows*/) override { return Scratch::bytes<float>(block_rows_ * block_width_); }

 private:
  void compute(std::span<const Image> inputs, const Block& block, Range terms, float* matrix,
               Scratch scratch) const override {
    const Image& wide = inputs[0];
    const Image& narrow = inputs[1];
    const simd::Destination sums{scratch.take<float>(block_rows_ * block_width_), block_width_};
    std::fill_n(sums.data, block_rows_ * block_width_, 0.0F);
    for (Index line = terms.begin; line < terms.end; ++line) {
      const Index image = line / narrow.height;
      const Index y = line % narrow.height;
      const Range rows = y_.taps_inside(y, wide.height);
      for (Index column = 0; column < x_.taps; ++column) {
        const Index shift = column * x_.dilation - x_.pad;
        const Range pixels = x_.outputs_inside(column, narrow.width, wide.width);
        for (Index row = rows.begin; row < rows.end && pixels.size() > 0; ++row) {
          const float* x = wide.at(image, y_.first(y) + row * y_.dilation, shift + pixels.begin * x_.stride);
          simd::add_products({x + block.columns.begin, x_.stride * wide.pixel_stride},
                             {narrow.at(image, y, pixels.begin) + block.columns.begin, narrow.pixel_stride},
                             sums.row(row * x_.taps + column), {pixels.size(), block.columns.size()});
        }
      }
    }
    store_transposed(sums, block.rows, block.columns, sizes_.rows, matrix);
  }

  WindowAxis y_;
  WindowAxis x_;
};

}  // namespace

GradientKernelPtr make_depthwise_gradient(const FilterGradient& job, const Machine& machine) {
  return std::make_unique<DepthwiseGradient>(job, machine);
}

}  // namespace netc::cpu
