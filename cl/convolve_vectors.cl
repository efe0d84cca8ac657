// The convolution for CPUs, without barriers. The grid is tiles of ROWS pixels x the panels of all groups.
// There is one run for each tap.
#include "register_tile.cl"

// Gives whether all the tile's windows lie inside the input, and if so, points each row at its own.
INLINE bool place_tile(Layout x, Layout y, Product product, Run corner, Pointer inputs, int first, Window windows[ROWS],
                       Pointer rows[ROWS]) {
  const int last = product.pixels - 1;  // Rows past it repeat it.
  if (POINTWISE) {
    FOR_ROWS(r) rows[r] = advance(inputs, min(first + r, last) * x.pixel_stride);
    return true;
  }
  int image = first / y.width / y.height, row = first / y.width % y.height, column = first % y.width;
  Window start;
  place_window(&start, x, product, image, row, column);
  const Window end = {start.top, start.left + (ROWS - 1) * product.across.stride};
  if ((column + ROWS <= y.width) & (start.top >= 0) & (start.left >= 0) & is_in_image(x, end, corner)) {
    FOR_ROWS(r) rows[r] = advance(inputs, start.offset + r * product.across.stride * x.pixel_stride);
    return true;
  }
  ROLLED for (int r = 0; r < ROWS; ++r) {
    place_window(windows + r, x, product, image, row, column);
    if (first + r >= last || ++column < y.width) continue;
    column = 0;
    if (++row < y.height) continue;
    row = 0;
    ++image;
  }
  return false;
}

// `zeros` stands for a pixel of the padding.
KERNEL convolve_vectors(PRODUCT_PARAMETERS, global const Run* runs, global float* zeros, SINK_PARAMETERS,
                        const Grid grid) {
  const int panel_size = product.depth * PANEL_WIDTH;
  const int taps = POINTWISE ? 1 : product.down.taps * product.across.taps;
  const int stride = POINTWISE ? 1 : x.channel_stride;
  FOR_EACH(grid, unused, panel, tile) {
    const int group = panel / product.panels;
    const Pointer inputs = advance(START(x), group * product.inputs * x.channel_stride);
    PanelReader reader = read_panel(advance(WEIGHTS, (ptrdiff_t)panel * panel_size), product.depth, panel_size,
                                    tile - block.begin[0], block.end[0] - block.begin[0]);
    const int first = tile * ROWS;
    Window windows[ROWS];
    Pointer rows[ROWS];
    FOR_ROWS(r) rows[r] = inputs;
    const bool is_inside = place_tile(x, y, product, runs[taps - 1], inputs, first, windows, rows);
    Vector sums[VECTORS][ROWS];
    FOR_VECTORS(v) FOR_ROWS(r) sums[v][r] = 0;
    ROLLED for (int tap = 0; tap < taps; ++tap) {
      ptrdiff_t index = POINTWISE ? 0 : runs[tap].offset;
      if (!is_inside) {
        FOR_ROWS(r) {
          const Pointer pixel = advance(inputs, windows[r].offset + index);
          rows[r].at = is_in_image(x, windows[r], runs[tap]) ? pixel.at : (global char*)zeros;
        }
        index = 0;
      }
      const ptrdiff_t end = index + product.inputs * stride;
      ROLLED do {
        Vector weights[VECTORS];
        take_weights(&reader, weights);
        FOR_ROWS(r) {
          const float input = load_one(advance(rows[r], index), 0);
          FOR_VECTORS(v) sums[v][r] += input * weights[v];
        }
        index += stride;
      } while (index != end);
    }
    FOR_VECTORS(v) {
      const int column = panel % product.panels * PANEL_WIDTH + v * LANES;
      if (column >= product.outputs) break;
      put_run(outlet_at(SINK, group * product.outputs + column, product.outputs - column), first, 1, sums[v], ROWS,
              product.pixels - first);
    }
  }
}
