// Each pixel gathers dy from the windows that hold it: its share of each average or, with MASK, all of each maximum
// that it is. The grid is vectors x pixels x rows.
#include "memory.cl"

INLINE int first_window(WindowAxis reach, int at) {
  const int start = at + reach.pad - reach.taps + 1;
  return start > 0 ? ceil_div(start, reach.stride) : 0;
}

INLINE int end_window(WindowAxis reach, int at, int windows) { return min((at + reach.pad) / reach.stride + 1, windows); }

// With the declared padding, but not the overhang that comes from rounding up.
INLINE float counted_taps(WindowAxis reach, int window, int size) {
  return min(reach.taps, size + reach.pad - reach_start(reach, window));
}

KERNEL pool_gradient(OPERAND(dy), OPERAND(mask), const WindowAxis down, const WindowAxis across, OPERAND(dx), const Grid grid) {
  FOR_EACH(grid, row, pixel, vector) {
    const int channel = vector * LANES, count = dx.channels - channel;
    const int image = row / dx.height, y = row % dx.height;
    Vector sum = 0;
    for (int i = first_window(down, y); i < end_window(down, y, dy.height); ++i) {
      for (int j = first_window(across, pixel); j < end_window(across, pixel, dy.width); ++j) {
        const Vector value = load(advance(START(dy), offset_of(dy, image * dy.height + i, j) + channel), count);
#if MASK
        const Vector largest = load(advance(START(mask), offset_of(mask, image * dy.height + i, j) + channel), count);
        sum += largest == (float)(y * dx.width + pixel) ? value : (Vector)0;
#else
        sum += value / (counted_taps(down, i, dx.height) * counted_taps(across, j, dx.width));
#endif
      }
    }
    store(sum, advance(START(dx), offset_of(dx, row, pixel) + channel), count);
  }
}
