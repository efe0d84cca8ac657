// x * base^-beta, where the base is k + factor * the sum of the squares of the channels within `radius`. USUAL_BETA is 1
// if beta is 0.75. The gradient takes two launches: STAGE 1 gives dy * x * base^(-beta - 1), which STAGE 2 reads as
// `ratios`. The grid is vectors x pixels x rows.
#include "memory.cl"

// Over the channels within the radius.
INLINE Vector window_sum(Pointer own, int radius, int channel, int count, bool of_squares) {
  Vector sum = 0;
  for (int shift = -radius; shift <= radius; ++shift) {
    const Vector value = load_range(advance(own, shift), -channel - shift, count - shift, 0);
    sum += of_squares ? value * value : value;
  }
  return sum;
}

KERNEL lrn(OPERAND(x), OPERAND(dy), OPERAND(ratios), const int radius, const float factor, const float beta,
           const float k, OPERAND(y), const Grid grid) {
  FOR_EACH(grid, row, pixel, vector) {
    const int channel = vector * LANES;
    const int count = y.channels - channel;
    const Pointer own = advance(START(x), offset_of(x, row, pixel) + channel);
    const Vector base = k + factor * window_sum(own, radius, channel, count, true);
#if USUAL_BETA
    const Vector divisor = sqrt(base) * sqrt(sqrt(base));
#else
    const Vector divisor = pow(base, (Vector)beta);
#endif
    Vector result = load(STAGE == 0 ? own : advance(START(dy), offset_of(dy, row, pixel) + channel), count) / divisor;
#if STAGE == 1
    result *= load(own, count) / base;
#elif STAGE == 2
    const Pointer near = advance(START(ratios), offset_of(ratios, row, pixel) + channel);
    result -= 2 * factor * beta * load(own, count) * window_sum(near, radius, channel, count, false);
#endif
    store(result, advance(START(y), offset_of(y, row, pixel) + channel), count);
  }
}
