// Takes the nearest pixel or, if BILINEAR, blends four. `samples` has y's rows, and then its columns.
// The grid is vectors x pixels x rows.
#include "memory.cl"

// The two neighbours on one axis that a sample blends.
typedef struct {
  int low, high;
  float share;
} Neighbours;

INLINE Vector blend(Vector low, Vector high, float share) { return share == 0 ? low : (1 - share) * low + share * high; }

INLINE Vector sample_row(Pointer row, Layout x, Neighbours columns, int count) {
  const Vector low = load(advance(row, columns.low * x.pixel_stride), count);
  return BILINEAR ? blend(low, load(advance(row, columns.high * x.pixel_stride), count), columns.share) : low;
}

KERNEL resize(OPERAND(x), global const Neighbours* samples, OPERAND(y), const Grid grid) {
  FOR_EACH(grid, row, pixel, vector) {
    const int channel = vector * LANES;
    const int count = y.channels - channel;
    const Neighbours rows = samples[row % y.height];
    const Neighbours columns = samples[y.height + pixel];
    const Pointer image = advance(START(x), row / y.height * x.image_stride + channel);
    Vector result = sample_row(advance(image, rows.low * x.row_stride), x, columns, count);
    if (BILINEAR) {
      result = blend(result, sample_row(advance(image, rows.high * x.row_stride), x, columns, count), rows.share);
    }
    store(result, advance(START(y), offset_of(y, row, pixel) + channel), count);
  }
}
