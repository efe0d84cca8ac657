// The convolution for GPUs. A work-group computes TILE_ROWS pixels x TILE_COLUMNS channels, and takes TILE_DEPTH depths
// at a time through local memory while the next are on their way from global memory. A work-item keeps
// ROW_QUADS x COLUMN_QUADS blocks of 4 x 4 sums. SLICES work-items share each sum's depths, which fills a work-group
// from a small tile. SHORT_RUNS is 1 if inputs are read singly, and 0 if in aligned fours.
// The grid, of work-groups, is the panels of all groups x tiles of pixels x splits of the depth. Each split writes
// its own copy of the pixels.
#include "product.cl"

#define ACROSS (TILE_COLUMNS / 4 / COLUMN_QUADS)  // Work-items in one slice.
#define DOWN (TILE_ROWS / 4 / ROW_QUADS)
#define SUMS (4 * ROW_QUADS * COLUMN_QUADS)

// Local memory is counted in float4. The inputs lie transposed, and their extra column spreads writes over the banks.
#define INPUT_PITCH (TILE_ROWS / 4 + 1)
#define INPUT_QUADS (TILE_DEPTH * INPUT_PITCH)
#define WEIGHT_QUADS (TILE_DEPTH * TILE_COLUMNS / 4)
#define STAGE_QUADS (INPUT_QUADS + WEIGHT_QUADS)

#define ROWS_AT_ONCE (GROUP / (TILE_DEPTH / 4))  // Neighbouring work-items read neighbouring depths of one row.
#define INPUT_LOADS (TILE_ROWS / ROWS_AT_ONCE)
#define WEIGHT_LOADS ((WEIGHT_QUADS + GROUP - 1) / GROUP)
#define QUAD_RUNS (SHORT_RUNS ? 4 : 1)

// One work-item's share of a stage.
typedef struct {
  float4 inputs[INPUT_LOADS];
  float4 weights[WEIGHT_LOADS];
} Share;

INLINE float4 load_inputs(Pointer inputs, Layout x, Product product, Window window, const Run runs[QUAD_RUNS], int k) {
#if POINTWISE
  return k < product.inputs ? load_aligned(advance(inputs, window.offset + k)) : 0;
#elif SHORT_RUNS
  Lanes lanes;
  UNROLLED for (int i = 0; i < 4; ++i) {
    lanes.lane[i] = is_in_image(x, window, runs[i]) ? load_one(inputs, window.offset + runs[i].offset) : 0;
  }
  return lanes.whole;
#else
  return is_in_image(x, window, runs[0]) ? load_aligned(advance(inputs, window.offset + runs[0].offset)) : 0;
#endif
}

// The table goes on for a stage past the depth, with runs that lie outside any image.
INLINE void look_up(global const Run* table, int k, Run runs[QUAD_RUNS]) {
  UNROLLED for (int i = 0; i < QUAD_RUNS && !POINTWISE; ++i) runs[i] = table[k / 4 * QUAD_RUNS + i];
}

INLINE bool has_weights(int id, int load) { return WEIGHT_QUADS % GROUP == 0 || id + load * GROUP < WEIGHT_QUADS; }

INLINE void stage_share(const Share* share, local float4* stage, int id) {
  UNROLLED for (int i = 0; i < INPUT_LOADS; ++i) {
    local float* column =
        (local float*)(stage + id % (TILE_DEPTH / 4) * 4 * INPUT_PITCH) + id / (TILE_DEPTH / 4) + i * ROWS_AT_ONCE;
    const Lanes lanes = {share->inputs[i]};
    UNROLLED for (int k = 0; k < 4; ++k) column[k * 4 * INPUT_PITCH] = lanes.lane[k];
  }
  UNROLLED for (int i = 0; i < WEIGHT_LOADS; ++i) {
    if (has_weights(id, i)) stage[INPUT_QUADS + id + i * GROUP] = share->weights[i];
  }
}

// A work-item's blocks lie half a tile apart, so that neighbours read adjacent local memory and write adjacent outputs.
INLINE void multiply_stage(local const float4* stage, int slice, int down, int across, float4 sums[SUMS]) {
  local const float4* inputs = stage + slice * (TILE_DEPTH / SLICES) * INPUT_PITCH + down;
  local const float4* weights = stage + INPUT_QUADS + slice * (TILE_DEPTH / SLICES) * (TILE_COLUMNS / 4) + across;
  UNROLLED for (int k = 0; k < TILE_DEPTH / SLICES; ++k) {
    UNROLLED for (int r = 0; r < ROW_QUADS; ++r) {
      const float4 rows = inputs[k * INPUT_PITCH + r * DOWN];
      UNROLLED for (int c = 0; c < COLUMN_QUADS; ++c) {
        const float4 columns = weights[k * (TILE_COLUMNS / 4) + c * ACROSS];
        float4* block = sums + (c * ROW_QUADS + r) * 4;
        block[0] += rows.x * columns;
        block[1] += rows.y * columns;
        block[2] += rows.z * columns;
        block[3] += rows.w * columns;
      }
    }
  }
}

KERNEL convolve_tiles(PRODUCT_PARAMETERS, global const Run* table, SINK_PARAMETERS, const Grid grid) {
  local float4 stages[2 * STAGE_QUADS];
  const Block block = block_of(grid, get_group_id(0));
  const int panel = block.begin[0], first_pixel = block.begin[1] * TILE_ROWS, split = block.begin[2];
  const int group = panel / product.panels;
  const int id = get_local_id(0);
  const int across = id % ACROSS, down = id / ACROSS % DOWN, slice = SLICES > 1 ? id / (ACROSS * DOWN) : 0;
  const int begin = split * product.split_depth;
  const int count = min(product.split_depth, product.depth - begin) / TILE_DEPTH;

  const Pointer inputs = advance(START(x), group * product.inputs * x.channel_stride);
  Pointer next_weights = advance(WEIGHTS, ((ptrdiff_t)panel * product.depth + begin) * TILE_COLUMNS + id * 4);
  Window windows[INPUT_LOADS];
  UNROLLED for (int i = 0; i < INPUT_LOADS; ++i) {
    const int pixel = min(first_pixel + id / (TILE_DEPTH / 4) + i * ROWS_AT_ONCE, product.pixels - 1);
    const int row = pixel / y.width;
    place_window(windows + i, x, product, row / y.height, row % y.height, pixel % y.width);
    if (POINTWISE) windows[i].offset = pixel * x.pixel_stride;
  }
  int k = begin + id % (TILE_DEPTH / 4) * 4;
  Run runs[QUAD_RUNS];
  look_up(table, k, runs);
  float4 sums[SUMS];
  UNROLLED for (int i = 0; i < SUMS; ++i) sums[i] = 0;

  // Step i loads stage i and multiplies stage i - 1. With two stages in local memory, one barrier a step is enough.
  for (int step = 0; step <= count; ++step) {
    Share share;
    if (step < count) {
      UNROLLED for (int i = 0; i < INPUT_LOADS; ++i) {
        share.inputs[i] = load_inputs(inputs, x, product, windows[i], runs, k);
      }
      UNROLLED for (int i = 0; i < WEIGHT_LOADS; ++i) {
        if (has_weights(id, i)) share.weights[i] = load_aligned(advance(next_weights, i * GROUP * 4));
      }
      next_weights = advance(next_weights, WEIGHT_QUADS * 4);
      k += TILE_DEPTH;
      look_up(table, k, runs);
    }
    if (step > 0) multiply_stage(stages + (1 - step % 2) * STAGE_QUADS, slice, down, across, sums);
    if (step < count) stage_share(&share, stages + step % 2 * STAGE_QUADS, id);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#if SLICES > 1
  // With four slices and one block each, every slice adds up and writes one of the block's rows.
  UNROLLED for (int i = 0; i < SUMS; ++i) stages[i * GROUP + id] = sums[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  sums[0] = 0;
  UNROLLED for (int i = 0; i < SLICES; ++i) sums[0] += stages[slice * GROUP + (i * DOWN + down) * ACROSS + across];
#endif

  UNROLLED for (int c = 0; c < COLUMN_QUADS; ++c) {
    const int column = panel % product.panels * TILE_COLUMNS + (across + c * ACROSS) * 4;
    if (column < product.outputs) {
      const Outlet outlet = outlet_at(SINK, group * product.outputs + column, product.outputs - column);
      UNROLLED for (int r = 0; r < ROW_QUADS; ++r) {
        const int pixel = first_pixel + (down + r * DOWN) * 4 + slice;
        if (pixel >= product.pixels) break;
        put_run(outlet, split * product.pixels + pixel, 1, sums + (c * ROW_QUADS + r) * 4, 4 / SLICES,
                product.pixels - pixel);
      }
    }
  }
}
