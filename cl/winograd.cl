// Winograd's transforms. A patch of SPAN x SPAN inputs gives SIDE x SIDE outputs from one product in each of
// SPAN x SPAN planes, which lie in the address space PLANES. The host defines the two matrices. Their points are 0,
// pairs +p and -p, and infinity, so a pair's rows differ only in the sign of their odd terms.
#include "finish.cl"

constant float kInputMatrix[SPAN][SPAN] = {INPUT_MATRIX};
constant float kOutputMatrix[SIDE][SPAN] = {OUTPUT_MATRIX};

// With a dilation, patches interleave.
typedef struct {
  int down, across;  // In one image.
  Reach rows, columns;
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
  Vector columns[SPAN][SPAN];
  UNROLLED for (int i = 0; i < SPAN; ++i) {
    const int row = top + i * patches.rows.dilation;
    Vector in[SPAN], out[SPAN];
    UNROLLED for (int j = 0; j < SPAN; ++j) {
      const int column = left + j * patches.columns.dilation;
      const int offset = corner.image * x.image_stride + row * x.row_stride + column * x.pixel_stride;
      in[j] = is_within(row, x.height) & is_within(column, x.width) ? load(advance(inputs, offset), count) : 0;
    }
    transform_input_line(in, out);
    UNROLLED for (int j = 0; j < SPAN; ++j) columns[j][i] = out[j];
  }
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
