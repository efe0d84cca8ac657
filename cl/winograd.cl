// Winograd's transforms. A patch of SPAN x SPAN inputs gives SIDE x SIDE outputs from one product in each of
// SPAN x SPAN planes, which lie in the address space PLANES. The host defines the two matrices. Their points are 0,
// pairs +p and -p, and infinity, so a pair's rows differ only in the sign of their odd terms.
// One more plane finds the patches with outliers (see lib/engine/planning/winograd.h), which are convolved directly. Its
// inputs are each channel's excess of energy, and its weights are ones.
#include "post_ops.cl"

constant float kInputMatrix[SPAN][SPAN] = {INPUT_MATRIX};
constant float kOutputMatrix[SIDE][SPAN] = {OUTPUT_MATRIX};

#define EXCESS_PLANE (SPAN * SPAN)
#define PLANE_COUNT (EXCESS_PLANE + 1)

// The weights as they are: groups x taps x a group's inputs x `width`.
typedef struct {
  int inputs, width;
  float harmless_energy;
} Filters;

// With a dilation, patches interleave.
typedef struct {
  int down, across;  // In one image.
  WindowAxis rows, columns;
  int pads_widely;
} Patches;

// The first output of a patch.
typedef struct {
  int image, y, x;
} Corner;

INLINE int patch_start(int index, int dilation) { return index / dilation * SIDE * dilation + index % dilation; }

INLINE Corner corner_of(Patches patches, int patch) {
  const int row = patch / patches.across;
  return (Corner){row / patches.down, patch_start(row % patches.down, patches.rows.dilation),
                  patch_start(patch % patches.across, patches.columns.dilation)};
}

// A sum starts at -0, which unlike 0 the compiler may leave out.
INLINE Vector add_term(Vector sum, float factor, Vector value) { return factor == 0 ? sum : sum + factor * value; }

// Applies every other coefficient of a row.
INLINE Vector half_row(int row, int parity, const Vector in[SPAN]) {
  Vector sum = -0.0f;
  UNROLLED for (int i = SPAN - 2 + parity; i >= 0; i -= 2) sum = add_term(sum, kInputMatrix[row][i], in[i]);
  return sum;
}

INLINE void transform_input_line(const Vector in[SPAN], Vector out[SPAN]) {
  out[0] = half_row(0, 0, in);
  UNROLLED for (int row = 1; row < SPAN - 1; row += 2) {
    const Vector even = half_row(row, 0, in), odd = half_row(row, 1, in);
    out[row] = even + odd;
    out[row + 1] = even - odd;
  }
  out[SPAN - 1] = half_row(SPAN - 1, 1, in);
}

INLINE void transform_output_line(const Vector in[SPAN], Vector out[SIDE]) {
  UNROLLED for (int i = 0; i < SIDE; ++i) {
    out[i] = i == 0 ? in[0] : i == SIDE - 1 ? in[SPAN - 1] : (Vector)-0.0f;
    UNROLLED for (int j = 1; j < SPAN - 1; j += 2) {
      out[i] = add_term(out[i], kOutputMatrix[i][j], i % 2 == 0 ? in[j] + in[j + 1] : in[j] - in[j + 1]);
    }
  }
}

// For one vector of `count` channels, at which `inputs` points.
INLINE void transform_input(Pointer inputs, Layout x, Patches patches, Corner corner, int count, PLANES float* planes,
                            int plane_stride) {
  const int top = corner.y - patches.rows.pad, left = corner.x - patches.columns.pad;
  const int row_step = patches.rows.dilation, column_step = patches.columns.dilation;
  Vector columns[SPAN][SPAN], blocks[SPAN / 2], energy = 0, quietest = INFINITY;
  UNROLLED for (int i = 0; i < SPAN; ++i) {
    const int row = top + i * row_step;
    Vector in[SPAN], out[SPAN];
    UNROLLED for (int j = 0; j < SPAN; ++j) {
      const int column = left + j * column_step;
      const int offset = corner.image * x.image_stride + row * x.row_stride + column * x.pixel_stride;
      in[j] = is_within(row, x.height) & is_within(column, x.width) ? load(advance(inputs, offset), count) : 0;
    }
    UNROLLED for (int j = 0; j < SPAN; j += 2) {
      const Vector block = (i % 2 == 0 ? (Vector)-0.0f : blocks[j / 2]) + in[j] * in[j] + in[j + 1] * in[j + 1];
      blocks[j / 2] = block;
      if (i % 2 == 0) continue;
      const int column = left + j * column_step;
      const bool is_inside = (row >= 0) & (row - row_step < x.height) & (column + column_step >= 0) & (column < x.width);
      energy += block;
      if (is_inside | patches.pads_widely) quietest = block < quietest ? block : quietest;
    }
    transform_input_line(in, out);
    UNROLLED for (int j = 0; j < SPAN; ++j) columns[j][i] = out[j];
  }
  *(PLANES Vector*)(planes + EXCESS_PLANE * plane_stride) = energy - OUTLIER_RATIO * (quietest < energy ? quietest : energy);
  UNROLLED for (int j = 0; j < SPAN; ++j) {
    Vector out[SPAN];
    transform_input_line(columns[j], out);
    UNROLLED for (int i = 0; i < SPAN; ++i) *(PLANES Vector*)(planes + (i * SPAN + j) * plane_stride) = out[i];
  }
}

INLINE void transform_output(PLANES const float* planes, int plane_stride, Layout y, Patches patches, Corner corner,
                             Outlet outlet) {
  const int step = patches.columns.dilation, valid = ceil_div(y.width - corner.x, step);
  Vector rows[SIDE][SPAN];
  UNROLLED for (int j = 0; j < SPAN; ++j) {
    Vector in[SPAN], out[SIDE];
    UNROLLED for (int i = 0; i < SPAN; ++i) in[i] = *(PLANES const Vector*)(planes + (i * SPAN + j) * plane_stride);
    transform_output_line(in, out);
    UNROLLED for (int i = 0; i < SIDE; ++i) rows[i][j] = out[i];
  }
  UNROLLED for (int i = 0; i < SIDE; ++i) {
    const int row = corner.y + i * patches.rows.dilation;
    if (row >= y.height) break;
    Vector out[SIDE];
    transform_output_line(rows[i], out);
    put_run(outlet, (corner.image * y.height + row) * y.width + corner.x, step, out, SIDE, valid);
  }
}

// `inputs` points to the group's first channel, and `weights` to the first of the vector's.
INLINE void convolve_patch(Pointer inputs, Layout x, global const float* weights, Filters filters, Layout y, Patches patches,
                           Corner corner, Outlet outlet) {
  const WindowAxis down = patches.rows, across = patches.columns;
  ROLLED for (int i = 0; i < SIDE * SIDE; ++i) {
    const int row = corner.y + i / SIDE * down.dilation, column = corner.x + i % SIDE * across.dilation;
    if (row >= y.height || column >= y.width) continue;
    Vector sum = 0;
    ROLLED for (int tap = 0; tap < down.taps * across.taps; ++tap) {
      const int top = reach_start(down, row) + tap / across.taps * down.dilation;
      const int left = reach_start(across, column) + tap % across.taps * across.dilation;
      if (!is_within(top, x.height) || !is_within(left, x.width)) continue;
      const int offset = corner.image * x.image_stride + top * x.row_stride + left * x.pixel_stride;
      ROLLED for (int k = 0; k < filters.inputs; ++k) {
        sum += load_one(inputs, offset + k) * *(global const Vector*)(weights + (tap * filters.inputs + k) * filters.width);
      }
    }
    put(outlet, (corner.image * y.height + row) * y.width + column, sum);
  }
}

// Writes one vector of a patch's outputs, from `column` of the group on.
INLINE void finish_patch(PLANES const float* planes, int plane_stride, Pointer inputs, Layout x, global const float* weights,
                         Filters filters, int group, int column, Layout y, Patches patches, Corner corner, Outlet outlet) {
  if (planes[EXCESS_PLANE * plane_stride] <= filters.harmless_energy) {
    transform_output(planes, plane_stride, y, patches, corner, outlet);
  } else {
    const ptrdiff_t depth = patches.rows.taps * patches.columns.taps * filters.inputs;
    convolve_patch(advance(inputs, group * filters.inputs), x, weights + group * depth * filters.width + column, filters, y,
                   patches, corner, outlet);
  }
}
