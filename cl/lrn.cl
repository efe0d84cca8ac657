// x * (k + factor * the sum of the squares of the channels within `radius`)^-beta. USUAL_BETA is 1 if beta is 0.75.
// The grid is vectors x pixels x rows.
#include "memory.cl"

KERNEL lrn(OPERAND(x), const int radius, const float factor, const float beta, const float k, OPERAND(y),
           const Grid grid) {
  FOR_EACH(grid, row, pixel, vector) {
    const int channel = vector * LANES;
    const int count = y.channels - channel;
    const Pointer own = advance(START(x), offset_of(x, row, pixel) + channel);
    Vector squares = 0;
    for (int shift = -radius; shift <= radius; ++shift) {
      const Vector value = load_range(advance(own, shift), -channel - shift, count - shift, 0);
      squares += value * value;
    }
    const Vector base = k + factor * squares;
#if USUAL_BETA
    const Vector divisor = sqrt(base) * sqrt(sqrt(base));
#else
    const Vector divisor = pow(base, (Vector)beta);
#endif
    store(load(own, count) / divisor, advance(START(y), offset_of(y, row, pixel) + channel), count);
  }
}
