// The first of Winograd's three launches; the second is a grouped 1x1 convolution. Each patch becomes a pixel, whose
// channels are planes x groups x whole vectors. The grid is a group's vectors x groups x patches.
#define PLANES global
#include "winograd.cl"

KERNEL winograd_input(OPERAND(x), const Patches patches, OPERAND(planes), const Grid grid) {
  FOR_EACH(grid, patch, group, vector) {
    const int inputs = x.channels / grid.size[1];
    const int plane_stride = planes.channels / PLANE_COUNT;
    const int channel = vector * LANES;
    transform_input(advance(START(x), group * inputs + channel), x, patches, corner_of(patches, patch),
                    inputs - channel, planes_buffer + patch * planes.pixel_stride + group * grid.size[0] * LANES + channel,
                    plane_stride);
  }
}
