// A convolution of each channel by itself. The grid is vectors x runs of RUN pixels x rows. STRIDE is 1 or 2 for an
// undilated 3x3 kernel, whose outputs share the inputs that they read, and 0 for any other.
// The weights lie as taps x channels, in whole vectors.
#include "post_ops.cl"

#define SPAN ((RUN - 1) * STRIDE + 3)

INLINE void add_row(Vector sums[RUN], Layout x, Pointer row, int left, int count, Pointer taps, int tap_stride,
                    WindowAxis across, bool is_inside) {
#if STRIDE > 0
  Vector inputs[SPAN];
  UNROLLED for (int i = 0; i < SPAN; ++i) {
    inputs[i] = is_inside || is_within(left + i, x.width) ? load(advance(row, (left + i) * x.pixel_stride), count) : 0;
  }
  UNROLLED for (int tap = 0; tap < 3; ++tap) {
    const Vector weight = load_aligned(advance(taps, tap * tap_stride));
    UNROLLED for (int i = 0; i < RUN; ++i) sums[i] += inputs[i * STRIDE + tap] * weight;
  }
#else
  for (int tap = 0; tap < across.taps; ++tap) {
    const Vector weight = load_aligned(advance(taps, tap * tap_stride));
    UNROLLED for (int i = 0; i < RUN; ++i) {
      const int column = left + i * across.stride + tap * across.dilation;
      if (is_inside || is_within(column, x.width)) {
        sums[i] += load(advance(row, column * x.pixel_stride), count) * weight;
      }
    }
  }
#endif
}

KERNEL depthwise(OPERAND(x), global const float* weights, const WindowAxis down, const WindowAxis across, SINK_PARAMETERS,
                 const Grid grid) {
  FOR_EACH(grid, row, run, vector) {
    const int channel = vector * LANES;
    const int count = y.channels - channel;
    const int tap_stride = grid.size[0] * LANES;
    const int first = run * RUN;
    const int top = reach_start(down, row % y.height), left = reach_start(across, first);
    // On a GPU, a second path would only make neighbours wait for each other.
    const bool is_inside =
        LOOPS && left >= 0 && left + (RUN - 1) * across.stride + (across.taps - 1) * across.dilation < x.width;
    const Pointer image = advance(START(x), row / y.height * x.image_stride + channel);
    Vector sums[RUN];
    UNROLLED for (int i = 0; i < RUN; ++i) sums[i] = 0;
#if STRIDE > 0
    UNROLLED
#endif
    for (int tap = 0; tap < (STRIDE > 0 ? 3 : down.taps); ++tap) {
      const int from = top + tap * down.dilation;
      if (!is_within(from, x.height)) continue;
      const Pointer inputs = advance(image, from * x.row_stride);
      const Pointer taps = floats_at(weights + tap * across.taps * tap_stride + channel);
      if (is_inside) {
        add_row(sums, x, inputs, left, count, taps, tap_stride, across, true);
      } else {
        add_row(sums, x, inputs, left, count, taps, tap_stride, across, false);
      }
    }
    put_run(outlet_at(SINK, channel, count), row * y.width + first, 1, sums, RUN, y.width - first);
  }
}
