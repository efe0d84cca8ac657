// The AVERAGE or the maximum of each window, by Caffe's rules. With MASK, also each maximum's position in its plane.
// TAPS is the side of a small square window whose maximum alone is wanted, and otherwise 0.
// The grid is vectors x pixels x rows.
#include "memory.cl"

// One axis of a window.
typedef struct {
  int begin, end;  // Within the input.
  int padded;      // Its size with the declared padding if COUNTS_PADS, but not the overhang from rounding up.
} Side;

INLINE Side side_of(WindowAxis reach, int end_pad, int output, int size) {
  const int start = reach_start(reach, output);
  const int begin = max(start, 0), end = min(start + reach.taps, size);
  return (Side){begin, end, COUNTS_PADS ? min(reach.taps, size + end_pad - start) : end - begin};
}

KERNEL pool(OPERAND(x), const WindowAxis down, const WindowAxis across, const int bottom_pad, const int right_pad,
            OPERAND(y), OPERAND(mask), const Grid grid) {
  FOR_EACH(grid, row, pixel, vector) {
    const int channel = vector * LANES;
    const int count = y.channels - channel;
    const Side rows = side_of(down, bottom_pad, row % y.height, x.height);
    const Side columns = side_of(across, right_pad, pixel, x.width);
    const Pointer image = advance(START(x), row / y.height * x.image_stride + channel);
    Vector result = AVERAGE ? 0 : -FLT_MAX;
    Vector position = -1;
#if TAPS > 0
    // Taps outside the input repeat those at its edge, which changes no maximum.
    if (rows.begin < rows.end && columns.begin < columns.end) {
      UNROLLED for (int i = 0; i < TAPS * TAPS; ++i) {
        const int offset = min(rows.begin + i / TAPS, rows.end - 1) * x.row_stride +
                           min(columns.begin + i % TAPS, columns.end - 1) * x.pixel_stride;
        const Vector value = load(advance(image, offset), count);
        result = value > result ? value : result;
      }
    }
#else
    for (int i = rows.begin; i < rows.end; ++i) {
      Vector sum = 0;  // Adding row by row loses less in a large window.
      for (int j = columns.begin; j < columns.end; ++j) {
        const Vector value = load(advance(image, i * x.row_stride + j * x.pixel_stride), count);
        sum += value;
        if (MASK) position = value > result ? (Vector)(i * x.width + j) : position;
        if (!AVERAGE) result = value > result ? value : result;
      }
      if (AVERAGE) result += sum;
    }
#endif
    if (AVERAGE) result /= (float)rows.padded * (float)columns.padded;
    store(result, advance(START(y), offset_of(y, row, pixel) + channel), count);
    if (MASK) store(position, advance(START(mask), offset_of(mask, row, pixel) + channel), count);
  }
}
