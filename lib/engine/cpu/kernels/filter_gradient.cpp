#include "cpu/kernels/filter_gradient.h"

#include <bit>

namespace netc::cpu {

GradientKernel::GradientKernel(const Sizes& sizes, const Sizes& limits, const Layout& first_input,
                               const Machine& machine)
    : sizes_(sizes), matrix_floats_(sizes.rows * sizes.columns) {
  constexpr Index kEnoughPieces = 16;
  const Range rows{0, sizes.rows};
  const Range vectors{0, machine.vectors(sizes.columns)};
  const Index across = ceil_div(vectors.size(), machine.vectors(limits.columns));
  Index down = ceil_div(sizes.rows, limits.rows);
  if (down > 1 && sizes.groups * down * across % 2 == 1) ++down;  // An odd block would leave a thread idle.
  block_rows_ = ceil_div(sizes.rows, down);
  block_width_ = ceil_div(vectors.size(), across) * machine.lanes;
  for (Index group = 0; group < sizes.groups; ++group) {
    for (Index i = 0; i < down * across; ++i) {
      const Range piece = vectors.piece(i % across, across);
      blocks_.push_back({group,
                         rows.piece(i / across, down),
                         {piece.begin * machine.lanes, std::min(piece.end * machine.lanes, sizes.columns)}});
    }
  }
  const Index most_slices = std::min(sizes.terms / limits.terms, kEnoughPieces / std::ssize(blocks_));
  slices_ = static_cast<Index>(std::bit_floor(static_cast<std::size_t>(std::max<Index>(most_slices, 1))));
  traits_ = {.parts = std::ssize(blocks_), .rows = {.taps = first_input.height, .stride = 0}, .scatters = true};
}

void GradientKernel::run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const {
  for (Index slice = tile.rows.begin; slice < tile.rows.end; ++slice) {
    for (const Block& block : std::span(blocks_).subspan(tile.parts.begin, tile.parts.size())) {
      compute(inputs, block, Range{0, sizes_.terms}.piece(slice, slices_),
              output.at(0, slice) + block.group * matrix_floats_, scratch);
    }
  }
}

void GradientKernel::store_transposed(simd::Source sums, Range rows, Range columns, Index all_rows, float* matrix) {
  simd::copy_plane({sums.data, 1, sums.row_stride}, {matrix + columns.begin * all_rows + rows.begin, all_rows},
                   {columns.size(), rows.size()});
}

}  // namespace netc::cpu
