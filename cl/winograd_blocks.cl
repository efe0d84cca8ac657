// Winograd's algorithm in one launch, for CPUs. A work-item takes a block of patches through all three steps in its
// local memory, which stays in its core's cache. The grid is blocks x groups.
#define PLANES local
#include "register_tile.cl"
#include "winograd.cl"

// Scratch memory holds planes x patches x channels: the transformed inputs, then the products of one panel.
typedef struct {
  int patches, block_patches;
  int input_pitch, input_plane, product_plane;
} Blocking;

INLINE void multiply_plane(local const float* inputs, int pitch, int patches, Pointer panel, int depth, int distance,
                           local float* products) {
  const int tiles = ceil_div(patches, ROWS);
  for (int tile = 0; tile < tiles; ++tile) {
    PanelReader reader = read_panel(panel, depth, distance, tile, tiles);
    local const float* rows[ROWS];
    Vector sums[ROWS][VECTORS];
    FOR_ROWS(r) rows[r] = inputs + min(tile * ROWS + r, patches - 1) * pitch;
    FOR_ROWS(r) FOR_VECTORS(v) sums[r][v] = 0;
    ROLLED for (int k = 0; k < depth; ++k) {
      Vector weights[VECTORS];
      take_weights(&reader, weights);
      FOR_ROWS(r) FOR_VECTORS(v) sums[r][v] += rows[r][k] * weights[v];
    }
    FOR_ROWS(r) FOR_VECTORS(v)((local Vector*)products)[(tile * ROWS + r) * VECTORS + v] = sums[r][v];
  }
}

// The weights lie as planes x groups x panels.
KERNEL winograd_blocks(PRODUCT_PARAMETERS, const Patches patches, const Blocking blocking, local Vector* scratch,
                       global const float* filter_weights, const Filters filters, SINK_PARAMETERS, const Grid grid) {
  local float* const inputs = (local float*)scratch;
  local float* const products = inputs + PLANE_COUNT * blocking.input_plane;
  const int panel_size = product.depth * PANEL_WIDTH;
  const int plane_size = grid.size[1] * product.panels * panel_size;
  FOR_EACH(grid, unused, group, index) {
    const int first = index * blocking.block_patches;
    const int count = min(blocking.block_patches, blocking.patches - first);
    for (int i = 0; i < count; ++i) {
      const Corner corner = corner_of(patches, first + i);
      for (int channel = 0; channel < product.inputs; channel += LANES) {
        transform_input(advance(START(x), group * product.inputs + channel), x, patches, corner,
                        product.inputs - channel, inputs + i * blocking.input_pitch + channel, blocking.input_plane);
      }
    }
    for (int panel = 0; panel < product.panels; ++panel) {
      for (int plane = 0; plane < PLANE_COUNT; ++plane) {
        const ptrdiff_t start = (ptrdiff_t)plane * plane_size + (group * product.panels + panel) * panel_size;
        multiply_plane(inputs + plane * blocking.input_plane, blocking.input_pitch, count, advance(WEIGHTS, start),
                       product.depth, plane_size, products + plane * blocking.product_plane);
      }
      const int columns = min(PANEL_WIDTH, product.outputs - panel * PANEL_WIDTH);
      for (int i = 0; i < count; ++i) {
        const Corner corner = corner_of(patches, first + i);
        for (int column = 0; column < columns; column += LANES) {
          finish_patch(products + i * PANEL_WIDTH + column, blocking.product_plane, START(x), x, filter_weights, filters,
                       group, panel * PANEL_WIDTH + column, y, patches, corner,
                       outlet_at(SINK, group * product.outputs + panel * PANEL_WIDTH + column, columns - column));
        }
      }
    }
  }
}
