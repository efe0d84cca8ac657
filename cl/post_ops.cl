// The epilogue of every kernel with weights: add the bias and the residual, scale negatives, and apply the bounds.
#include "memory.cl"

typedef struct {
  int has_residual;
  int slopes;  // Where they start, after the biases; 0 if there are none.
  float lower, upper;
} PostOps;

// The output and the residual have their channels last, and one stride between all their pixels.
typedef struct {
  Pointer y, residual, by_channel;
  int y_stride, residual_stride;
  int count;  // Of the channels that are left, which may be more than a vector.
  PostOps post_ops;
} Sink;

#define SINK_PARAMETERS OPERAND(y), OPERAND(residual), global const float *by_channel, const PostOps post_ops
#define SINK \
  ((Sink){START(y), START(residual), floats_at(by_channel), y.pixel_stride, residual.pixel_stride, y.channels, post_ops})

// A Sink for one vector of channels.
typedef struct {
  Sink sink;
  Vector bias, slope;
} Outlet;

INLINE Outlet outlet_at(Sink sink, int channel, int count) {
  sink.y = advance(sink.y, channel);
  sink.residual = advance(sink.residual, channel);
  sink.count = count;
  return (Outlet){sink, load(advance(sink.by_channel, channel), count),
                  load(advance(sink.by_channel, sink.post_ops.slopes + channel), count)};
}

// Finishes and writes the sums of pixels first, first + step and so on. Their number is a constant, and only the first
// `valid` of them, at least one, are wanted. NaN passes through.
INLINE void put_run(Outlet outlet, int first, int step, Vector* sums, int number, int valid) {
  const Sink sink = outlet.sink;
  const int last = first + (min(valid, number) - 1) * step;
  UNROLLED for (int i = 0; i < number; ++i) sums[i] += outlet.bias;
  if (sink.post_ops.has_residual) {
    UNROLLED for (int i = 0; i < number; ++i) {
      sums[i] += load(advance(sink.residual, min(first + i * step, last) * sink.residual_stride), sink.count);
    }
  }
  if (sink.post_ops.slopes) {
    UNROLLED for (int i = 0; i < number; ++i) sums[i] = sums[i] < 0 ? sums[i] * outlet.slope : sums[i];
  }
  // A CPU spares itself the branches: the unwanted sums go to the last pixel, before its own.
  UNROLLED for (int i = number - 1; i >= 0; --i) {
    Vector sum = sums[i] < sink.post_ops.lower ? (Vector)sink.post_ops.lower : sums[i];
    sum = sum > sink.post_ops.upper ? (Vector)sink.post_ops.upper : sum;
    if (LOOPS || i < valid) store(sum, advance(sink.y, min(first + i * step, last) * sink.y_stride), sink.count);
  }
}

INLINE void put(Outlet outlet, int pixel, Vector sum) { put_run(outlet, pixel, 1, &sum, 1, 1); }
