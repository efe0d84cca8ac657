// The largest values of each line, falling, and their indices. Tensors are plain, as outer x line x inner, and the
// grid is inner x outer. The best indices so far form a heap, worst first, in the output that will hold them.
#include "memory.cl"

typedef struct {
  Pointer values;
  global int* heap;
  int stride;
} Ranking;

// NaN ranks first, and ties go to the higher index unless LOWER_FIRST.
INLINE bool ranks_below(Ranking ranking, int i, int j) {
  const float a = fmin(load_one(ranking.values, i * ranking.stride), INFINITY);
  const float b = fmin(load_one(ranking.values, j * ranking.stride), INFINITY);
  return a < b || (a == b && (LOWER_FIRST ? i > j : i < j));
}

// Fills the hole at `place` in a heap of `size` with `index`, or with what ranks below it.
INLINE void sift_down(Ranking ranking, int place, int size, int index) {
  while (place < size / 2) {
    int child = 2 * place + 1;
    global const int* children = ranking.heap + child * ranking.stride;
    if (child + 1 < size && ranks_below(ranking, children[ranking.stride], children[0])) ++child;
    if (ranks_below(ranking, index, ranking.heap[child * ranking.stride])) break;
    ranking.heap[place * ranking.stride] = ranking.heap[child * ranking.stride];
    place = child;
  }
  ranking.heap[place * ranking.stride] = index;
}

KERNEL top_k(OPERAND(x), OPERAND(values), OPERAND(indices), const Grid grid) {
  const int k = values.width, stride = x.channels;
  FOR_EACH(grid, unused, outer, inner) {
    const int start = offset_of(values, outer, 0) + inner;
    const Ranking ranking = {advance(START(x), offset_of(x, outer, 0) + inner),
                             (global int*)START(indices).at + start, stride};
    for (int i = k - 1; i >= 0; --i) sift_down(ranking, i, k, i);
    for (int i = k; i < x.width; ++i) {
      if (ranks_below(ranking, ranking.heap[0], i)) sift_down(ranking, 0, k, i);
    }
    for (int i = k - 1; i >= 0; --i) {
      const int worst = ranking.heap[0];
      sift_down(ranking, 0, i, ranking.heap[i * stride]);
      store_one(load_one(ranking.values, worst * stride), START(values), start + i * stride);
      ranking.heap[i * stride] = as_int((float)worst);
    }
  }
}
