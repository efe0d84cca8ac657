// Between any strides if LANES is 1, and otherwise between adjacent channels. The grid is vectors x pixels x rows.
#include "memory.cl"

KERNEL copy(OPERAND(x), OPERAND(y), const Grid grid) {
  FOR_EACH(grid, row, pixel, vector) {
    const int channel = vector * LANES;
    const int count = y.channels - channel;
    store(load(advance(START(x), offset_of(x, row, pixel) + channel * x.channel_stride), count),
          advance(START(y), offset_of(y, row, pixel) + channel * y.channel_stride), count);
  }
}
