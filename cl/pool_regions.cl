// Each bin's maximum or, if POSITION_SENSITIVE, its mean in a channel of its own. The grid is vectors x bins across x
// the rows of bins of all regions. A region that names no item of x sets `fault`.
#include "memory.cl"

// A bin's edges are rounded to whole pixels, so the last bit of this arithmetic shows.
#pragma OPENCL FP_CONTRACT OFF

// OpenCL lets a quotient be 2.5 units off. One step of Newton's method rounds it as IEEE 754 does.
INLINE float divide(float a, float b) {
  const float guess = a / b;
  return isfinite(guess) ? fma(fma(-guess, b, a), 1 / b, guess) : guess;
}

INLINE int pixel_at(float position, int side) { return clamp(convert_int_sat(position), 0, side); }

// The first pixel of one bin along one axis, and the one after its last, for a region from `start` to `end`.
INLINE int2 bin_pixels(float start, float end, float scale, int bin, int bins, int side) {
#if POSITION_SENSITIVE
  const float origin = round(start) * scale;
  const float step = divide(fmax((round(end) + 1) * scale - origin, 0.1f), bins);
  return (int2)(pixel_at(floor(bin * step + origin), side), pixel_at(ceil((bin + 1) * step + origin), side));
#else
  const float origin = round(start * scale);
  const float step = divide(fmax(round(end * scale) - origin + 1, 1.0f), bins);
  return (int2)(pixel_at(floor(bin * step) + origin, side), pixel_at(ceil((bin + 1) * step) + origin, side));
#endif
}

KERNEL pool_regions(OPERAND(x), OPERAND(regions), const float scale, OPERAND(y), global int* fault, const Grid grid) {
  FOR_EACH(grid, row, column, vector) {
    const int channel = vector * LANES;
    const int count = y.channels - channel;
    const Pointer region = advance(START(regions), row / y.height * 5);
    const int2 rows = bin_pixels(load_one(region, 2), load_one(region, 4), scale, row % y.height, y.height, x.height);
    const int2 columns = bin_pixels(load_one(region, 1), load_one(region, 3), scale, column, y.width, x.width);
    const float item = load_one(region, 0);
    Vector result = 0;
    if (!(item >= 0 && convert_int_sat(item) < x.images)) {
      atomic_or(fault, 1);
    } else if (rows.x < rows.y && columns.x < columns.y) {
      const int stride = POSITION_SENSITIVE ? y.height * y.width : 1;
      const int first = channel * stride + (POSITION_SENSITIVE ? row % y.height * y.width + column : 0);
      const Pointer image = advance(START(x), (int)item * x.image_stride + first);
      if (!POSITION_SENSITIVE) result = -FLT_MAX;
      for (int i = rows.x; i < rows.y; ++i) {
        for (int j = columns.x; j < columns.y; ++j) {
          const Vector value = load_strided(advance(image, i * x.row_stride + j * x.pixel_stride), stride, count, 0);
          result = POSITION_SENSITIVE ? result + value : result < value ? value : result;
        }
      }
      if (POSITION_SENSITIVE) result /= (float)((rows.y - rows.x) * (columns.y - columns.x));
    }
    store(result, advance(START(y), offset_of(y, row, column) + channel), count);
  }
}
