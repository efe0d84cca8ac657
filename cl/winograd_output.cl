// The last of Winograd's three launches. The planes and the grid are as in the first.
#define PLANES global
#include "winograd.cl"

KERNEL winograd_output(OPERAND(planes), const Patches patches, OPERAND(x), global const float* filter_weights,
                       const Filters filters, SINK_PARAMETERS, const Grid grid) {
  FOR_EACH(grid, patch, group, vector) {
    const int outputs = y.channels / grid.size[1];
    const int channel = vector * LANES;
    finish_patch(planes_buffer + patch * planes.pixel_stride + group * grid.size[0] * LANES + channel,
                 planes.channels / PLANE_COUNT, START(x), x, filter_weights, filters, group, channel, y, patches,
                 corner_of(patches, patch), outlet_at(SINK, group * outputs + channel, outputs - channel));
  }
}
