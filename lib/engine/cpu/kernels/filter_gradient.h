#pragma once

#include <optional>
#include <vector>

#include "cpu/kernels/kernel.h"
#include "cpu/simd/plane.h"
#include "planning/filter_gradient.h"

// The kernels that give the gradient of a convolution's weights. For each group that is a matrix, each value of which
// is a sum over the pixels.
namespace netc::cpu {

// Its parts are blocks of the matrices. Where there are few of those, each row of its output has the sums over one
// slice of the terms, and the caller adds up the rows. The cut depends on the sizes alone.
class GradientKernel : public Kernel {
 public:
  Index slices() const { return slices_; }
  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const final;

 protected:
  struct Block {
    Index group = 0;
    Range rows;
    Range columns;
  };

  struct Sizes {
    Index groups = 1;
    Index rows = 0;
    Index columns = 0;
    Index terms = 0;
  };

  // A block has at most so many rows and columns, and a slice at least so many terms.
  GradientKernel(const Sizes& sizes, const Sizes& limits, const Layout& first_input, const Machine& machine);

  // `matrix` is the block's group's.
  virtual void compute(std::span<const Image> inputs, const Block& block, Range terms, float* matrix,
                       Scratch scratch) const = 0;

  // Writes some rows of sums into a matrix that lies as columns x `all_rows`.
  static void store_transposed(simd::Source sums, Range rows, Range columns, Index all_rows, float* matrix);

  Sizes sizes_;
  Index matrix_floats_;
  Index block_rows_ = 0;   // At most.
  Index block_width_ = 0;  // Likewise, as whole vectors.

 private:
  std::vector<Block> blocks_;
  Index slices_ = 1;
};

using GradientKernelPtr = std::unique_ptr<GradientKernel>;

// The inputs are the wide side, whose windows all lie inside it, and then the narrow side. With `swapped`, which suits
// only a pointwise gradient, they come in the other order.
GradientKernelPtr make_direct_gradient(const FilterGradient& job, const Layout& first, bool swapped,
                                       const Machine& machine);

// Whether it is quicker so.
bool swaps_sides(const FilterGradient& job);

// For these two the inputs are the wide side and the narrow one, both with their channels last.

// The span of the patches that would be quickest, if any would be quicker than the direct kernel.
std::optional<int> choose_gradient_span(const FilterGradient& job, const Machine& machine);
GradientKernelPtr make_winograd_gradient(const FilterGradient& job, int span, const Machine& machine);

GradientKernelPtr make_depthwise_gradient(const FilterGradient& job, const Machine& machine);

}  // namespace netc::cpu
