// The last of Winograd's three launches. The planes and the grid are as in the first.
#define PLANES global
#include "winograd.cl"

KERNEL winograd_output(OPERAND(planes), const Patches patches, SINK_PARAMETERS, const Grid grid) {
  FOR_EACH(grid, patch, group, vector) {
    const int outputs = y.channels / grid.size[1];
    const int channel = vector * LANES;
    transform_output(planes_buffer + patch * planes.pixel_stride + group * grid.size[0] * LANES + channel,
                     planes.channels / (SPAN * SPAN), y, patches, corner_of(patches, patch),
                     outlet_at(SINK, group * outputs + channel, outputs - channel));
  }
}
