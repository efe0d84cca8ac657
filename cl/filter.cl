// Any convolution, plainly: any number of spatial axes, TRANSPOSED or not, with weights that the net computes.
// Tensors are plain, with x and y as items x channels x positions. The grid is y.
#include "memory.cl"

// The innermost axis comes first.
typedef struct {
  int inputs, outputs;
  WindowAxis reach;
} Axis;

// The position in x that a tap ties to this one in y, or -1.
INLINE int source_of(global const Axis* axes, int rank, int position, int tap) {
  int source = 0;
  for (int i = 0, stride = 1; i < rank; stride *= axes[i++].inputs) {
    const Axis axis = axes[i];
    const long output = position % axis.outputs;
    const long shift = (long)(tap % axis.reach.taps) * axis.reach.dilation - axis.reach.pad;
    const long input = TRANSPOSED ? (output - shift) / axis.reach.stride : output * axis.reach.stride + shift;
    if (input < 0 || input >= axis.inputs || (TRANSPOSED && input * axis.reach.stride + shift != output)) return -1;
    source += (int)input * stride;
    position /= axis.outputs;
    tap /= axis.reach.taps;
  }
  return source;
}

KERNEL filter(OPERAND(x), OPERAND(weights), OPERAND(bias), global const Axis* axes, const int rank, const int groups,
              OPERAND(y), const Grid grid) {
  const int inputs = x.width / groups, outputs = y.width / groups, taps = weights.channels;
  FOR_EACH(grid, item, output, position) {
    const int group = output / outputs;
    const Pointer planes = advance(START(x), offset_of(x, item, group * inputs));
    const Pointer kernels =
        advance(START(weights), (TRANSPOSED ? group * inputs * outputs + output % outputs : output * inputs) * taps);
    float sum = load_one(START(bias), output);
    for (int tap = 0; tap < taps; ++tap) {
      const int source = source_of(axes, rank, position, tap);
      if (source < 0) continue;
      for (int i = 0; i < inputs; ++i) {
        sum += load_one(planes, i * x.channels + source) * load_one(kernels, i * (TRANSPOSED ? outputs : 1) * taps + tap);
      }
    }
    store_one(sum, START(y), offset_of(y, item, output) + position);
  }
}
