// ROWS x VECTORS sums that stay in a CPU's registers.
#include "product.cl"

#define PANEL_WIDTH (VECTORS * LANES)
#define FOR_ROWS(r) UNROLLED for (int r = 0; r < ROWS; ++r)
#define FOR_VECTORS(v) UNROLLED for (int v = 0; v < VECTORS; ++v)

// Reads a panel in order, and meanwhile brings weights that are needed later into the cache.
typedef struct {
  Pointer next, ahead;
  int ahead_step;
} PanelReader;

// Between them, the `tiles` that read this panel fetch the one that lies `distance` further on.
INLINE PanelReader read_panel(Pointer panel, int depth, int distance, int tile, int tiles) {
  const int step = min(ceil_div(PANEL_WIDTH, tiles), 16);
  return (PanelReader){panel, advance(advance(panel, distance), min(tile * step, PANEL_WIDTH) * depth), step};
}

INLINE void take_weights(PanelReader* reader, Vector weights[VECTORS]) {
  FOR_VECTORS(v) weights[v] = load_aligned(advance(reader->next, v * LANES));
  fetch_ahead(reader->ahead);
  reader->next = advance(reader->next, PANEL_WIDTH);
  reader->ahead = advance(reader->ahead, reader->ahead_step);
}
