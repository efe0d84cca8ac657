// Tensors are plain, as outer x rows x inner, and the grid is y. An index outside x sets `fault`.
#include "memory.cl"

KERNEL gather_rows(OPERAND(x), OPERAND(indices), OPERAND(y), global int* fault, const Grid grid) {
  FOR_EACH(grid, outer, row, vector) {
    const int inner = vector * LANES;
    const int count = y.channels - inner;
    const float index = load_one(START(indices), row);  // Caffe drops the fraction.
    Vector values = 0;
    if (index > -1 && convert_int_sat(index) < x.width) {
      values = load(advance(START(x), offset_of(x, outer, (int)index) + inner), count);
    } else {
      atomic_or(fault, 1);
    }
    store(values, advance(START(y), offset_of(y, outer, row) + inner), count);
  }
}
