// One step of a tanh cell or, with LSTM, of that. Tensors are plain, and the grid is hidden units x streams.
// A tanh cell leaves the two memories alone. The new memory may be the old.
#include "memory.cl"

INLINE float sigmoid(float x) { return 1 / (1 + exp(-x)); }

KERNEL recur(OPERAND(gates), OPERAND(markers), OPERAND(weights), OPERAND(old_hidden), OPERAND(old_memory),
             OPERAND(hidden), OPERAND(memory), const Grid grid) {
  const int size = grid.size[0];
  FOR_EACH(grid, unused, stream, unit) {
    const float marker = load_one(START(markers), stream);
    float gate[LSTM ? 4 : 1];
    UNROLLED for (int g = 0; g < (LSTM ? 4 : 1); ++g) {
      const Pointer state = advance(START(old_hidden), stream * size);
      const Pointer row = advance(START(weights), (g * size + unit) * size);
      Lanes sums = {(Vector)0};
      for (int i = 0; i < size; i += LANES) {
        sums.whole += load(advance(state, i), size - i) * load(advance(row, i), size - i);
      }
      float sum = 0;
      for (int i = 0; i < LANES; ++i) sum += sums.lane[i];
      gate[g] = load_one(START(gates), (stream * (LSTM ? 4 : 1) + g) * size + unit) + marker * sum;
    }
    const int index = stream * size + unit;
#if LSTM
    const float kept = marker * sigmoid(gate[1]) * load_one(START(old_memory), index) + sigmoid(gate[0]) * tanh(gate[3]);
    store_one(kept, START(memory), index);
    store_one(sigmoid(gate[2]) * tanh(kept), START(hidden), index);
#else
    store_one(tanh(gate[0]), START(hidden), index);
#endif
  }
}
