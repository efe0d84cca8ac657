// The gradient of a convolution's weights, from its input x and its output's gradient dy. A work-item has one tap, ROWS
// channels of x and VECTORS vectors of dy's or, if DEPTHWISE, one vector of both. It sums over a slice of dy's rows.
// y is slices x (groups x taps) x channels of x x channels of dy. The grid is tiles across x tiles down x y's rows.
#include "memory.cl"

#define EACH_ROW UNROLLED for (int r = 0; r < ROWS; ++r)
#define EACH_VECTOR UNROLLED for (int v = 0; v < VECTORS; ++v)

KERNEL filter_gradient(OPERAND(x), OPERAND(dy), const WindowAxis down, const WindowAxis across, const int slice_rows, OPERAND(y),
                       const Grid grid) {
  const int taps = down.taps * across.taps;
  FOR_EACH(grid, matrix, tile_down, tile_across) {
    const int slice = matrix / y.height, group = matrix % y.height / taps, tap = matrix % taps;
    const int first_input = tile_down * ROWS, first_output = tile_across * VECTORS * LANES;
    const int count = y.channels - first_output;
    const int shift = tap % across.taps * across.dilation - across.pad;
    const int first = shift < 0 ? ceil_div(-shift, across.stride) : 0;
    const int end = shift < x.width ? min(ceil_div(x.width - shift, across.stride), dy.width) : 0;
    int inputs[ROWS];  // Those past the last repeat it.
    EACH_ROW inputs[r] = group * y.width + min(first_input + r, y.width - 1);
    Vector sums[ROWS][VECTORS];
    EACH_ROW EACH_VECTOR sums[r][v] = 0;

    const int last_row = min((slice + 1) * slice_rows, dy.images * dy.height);
    for (int row = slice * slice_rows; row < last_row; ++row) {
      const int source = reach_start(down, row % dy.height) + tap / across.taps * down.dilation;
      if (!is_within(source, x.height)) continue;
      const Pointer x_row = advance(START(x), row / dy.height * x.image_stride + source * x.row_stride);
      const Pointer dy_row = advance(START(dy), offset_of(dy, row, 0) + group * y.channels + first_output);
      for (int pixel = first; pixel < end; ++pixel) {
        const Pointer values = advance(x_row, (pixel * across.stride + shift) * x.pixel_stride);
        Vector factors[VECTORS];
        EACH_VECTOR {
          factors[v] = load_range(advance(dy_row, pixel * dy.pixel_stride + v * LANES), 0, count - v * LANES, 0);
        }
        EACH_ROW {
#if DEPTHWISE
          const Vector value = load_range(advance(values, first_output), 0, count, 0);
#else
          const Vector value = load_one(values, inputs[r] * x.channel_stride);
#endif
          EACH_VECTOR sums[r][v] += value * factors[v];
        }
      }
    }
    EACH_ROW EACH_VECTOR {
      if (first_input + r >= y.width || v * LANES >= count) continue;
      const int at = offset_of(y, matrix, first_input + r) + first_output + v * LANES;
      store(sums[r][v], advance(START(y), at), count - v * LANES);
    }
  }
}
