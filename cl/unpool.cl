// Puts each value at its mask's position in a plane of zeros. Tensors are plain, as planes x positions. So that the
// last value for a position wins, it takes three launches: clear y, note in it who comes last, and fetch those values.
// The grid is x in the second, and y in the others. A position outside y sets `fault`.
#include "memory.cl"

KERNEL unpool(OPERAND(x), OPERAND(mask), OPERAND(y), const int pass, global int* fault, const Grid grid) {
  FOR_EACH(grid, unused, plane, index) {
    global int* places = (global int*)START(y).at + plane * y.channels;
    if (pass == 0) {
      places[index] = -1;
    } else if (pass == 1) {
      const float position = load_one(START(mask), plane * x.channels + index);
      if (position >= 0 && convert_int_sat(position) < y.channels) {
        atomic_max(places + (int)position, index);
      } else {
        atomic_or(fault, 1);
      }
    } else {
      places[index] = places[index] < 0 ? 0 : as_int(load_one(START(x), plane * x.channels + places[index]));
    }
  }
}
