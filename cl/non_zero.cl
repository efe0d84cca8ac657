// The indices of a short vector's values that are not 0, and then -1 for the rest of y. The grid has one position.
#include "memory.cl"

KERNEL non_zero(OPERAND(x), OPERAND(y), const Grid grid) {
  FOR_EACH(grid, outer, middle, inner) {
    int count = 0;
    for (int i = 0; i < x.channels; ++i) {
      if (load_one(START(x), i) != 0) store_one(i, START(y), count++);
    }
    while (count < y.channels) store_one(-1, START(y), count++);
  }
}
