// Each row of an image is a matrix of pixels x channels, and y's are a's times b's. The channels of b and y adjoin.
// The grid is vectors x runs of RUN pixels x rows.
#include "memory.cl"

KERNEL batch_product(OPERAND(a), OPERAND(b), OPERAND(y), const Grid grid) {
  FOR_EACH(grid, row, run, vector) {
    const int channel = vector * LANES, count = y.channels - channel, first = run * RUN;
    const Pointer left = advance(START(a), offset_of(a, row, 0));
    const Pointer right = advance(START(b), offset_of(b, row, 0) + channel);
    Vector sums[RUN];
    UNROLLED for (int i = 0; i < RUN; ++i) sums[i] = 0;
    for (int k = 0; k < a.channels; ++k) {
      const Vector factors = load(advance(right, k * b.pixel_stride), count);
      UNROLLED for (int i = 0; i < RUN; ++i) {
        sums[i] += factors * load_one(left, min(first + i, y.width - 1) * a.pixel_stride + k * a.channel_stride);
      }
    }
    UNROLLED for (int i = 0; i < RUN; ++i) {
      if (first + i < y.width) store(sums[i], advance(START(y), offset_of(y, row, first + i) + channel), count);
    }
  }
}
