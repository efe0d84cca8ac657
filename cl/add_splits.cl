// Adds up the splits of a product, which are the images of x, and finishes the sums. The grid is vectors x pixels.
#include "post_ops.cl"

KERNEL add_splits(OPERAND(x), SINK_PARAMETERS, const Grid grid) {
  FOR_EACH(grid, unused, pixel, vector) {
    const int channel = vector * LANES;
    const int count = y.channels - channel;
    const Pointer parts = advance(START(x), pixel * x.pixel_stride + channel);
    Vector sum = 0;
    for (int i = 0; i < x.images; ++i) sum += load(advance(parts, i * x.image_stride), count);
    put(outlet_at(SINK, channel, count), pixel, sum);
  }
}
