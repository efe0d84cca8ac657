// A few pixels times a large matrix, which memory limits. It reads only the rows that meet a nonzero. A work-item
// sums VECTORS vectors of a panel of PANEL_WIDTH columns. The grid is such strips x pixels x splits of the depth.
#include "product.cl"

#define STRIP_WIDTH (VECTORS * LANES)
#define LISTED 256  // Depths whose nonzeros are listed at a time.
#define LOOKAHEAD 4

INLINE void add_row(Vector sums[VECTORS], float input, Pointer row) {
  UNROLLED for (int v = 0; v < VECTORS; ++v) sums[v] += input * load_aligned(advance(row, v * LANES));
}

KERNEL vector_product(PRODUCT_PARAMETERS, SINK_PARAMETERS, const Grid grid) {
  FOR_EACH(grid, split, pixel, strip) {
    const int first = strip * STRIP_WIDTH;
    const Pointer inputs = advance(START(x), pixel * x.pixel_stride);
    const Pointer rows =
        advance(WEIGHTS, (ptrdiff_t)(first / PANEL_WIDTH) * product.depth * PANEL_WIDTH + first % PANEL_WIDTH);
    const int begin = split * product.split_depth;
    const int end = begin + min(product.split_depth, product.depth - begin);
    Vector sums[VECTORS];
    UNROLLED for (int v = 0; v < VECTORS; ++v) sums[v] = 0;
#if LOOPS
    // A list, made without branches, lets rows be fetched before they are needed.
    for (int start = begin; start < end; start += LISTED) {
      int nonzeros[LISTED];
      int count = 0;
      for (int k = start; k < min(start + LISTED, end); ++k) {
        nonzeros[count] = k;
        count += load_one(inputs, k) != 0;
      }
      for (int i = 0; i < count; ++i) {
        const Pointer later = advance(rows, (ptrdiff_t)nonzeros[min(i + LOOKAHEAD, count - 1)] * PANEL_WIDTH);
        UNROLLED for (int column = 0; column < STRIP_WIDTH; column += 16) fetch_ahead(advance(later, column));
        add_row(sums, load_one(inputs, nonzeros[i]), advance(rows, (ptrdiff_t)nonzeros[i] * PANEL_WIDTH));
      }
    }
#else
    // Eight rows are asked for before any is used. Neighbouring work-items skip the same ones.
    for (int start = begin; start < end; start += 8) {
      float values[8];
      Vector taken[8];
      UNROLLED for (int i = 0; i < 8; ++i) values[i] = start + i < end ? load_one(inputs, start + i) : 0;
      UNROLLED for (int i = 0; i < 8; ++i) {
        taken[i] = values[i] != 0 ? load_aligned(advance(rows, (ptrdiff_t)(start + i) * PANEL_WIDTH)) : 0;
      }
      UNROLLED for (int i = 0; i < 8; ++i) sums[0] += values[i] * taken[i];
    }
#endif
    UNROLLED for (int v = 0; v < VECTORS; ++v) {
      const int column = first + v * LANES;
      if (column < product.outputs) {
        put(outlet_at(SINK, column, product.outputs - column), split * product.pixels + pixel, sums[v]);
      }
    }
  }
}
