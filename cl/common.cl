// What every kernel starts from. The host defines:
//   LANES    the floats in a Vector: 1, 4, 8 or 16
//   GROUP    the work-items in a work-group
//   LOOPS    1 if a work-item loops over a block of the grid, as suits a CPU; 0 if it has one position
//   ALIGNED  1 if every Vector of every operand is whole, and aligned in memory

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define INLINE static inline __attribute__((always_inline))

// For long code that would be copied into each of a tile's sums, and take a CPU's compiler many seconds.
#if LOOPS && LANES > 1
#define OUTLINED static __attribute__((noinline)) WIDEST
#else
#define OUTLINED INLINE
#endif

#if defined(__clang__) && defined(__AVX512F__) && LANES == 16
#define HAS_AVX512 1
#define WIDEST __attribute__((min_vector_width(512)))  // Or LLVM may cut each vector in two.
#else
#define HAS_AVX512 0
#define WIDEST
#endif

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) WIDEST void

#if LANES == 1
typedef float Vector;
#else
typedef JOIN(float, LANES) Vector;
#endif

INLINE int ceil_div(int a, int b) { return (a - 1) / b + 1; }

// How an output position reaches into the input along one axis.
typedef struct {
  int taps, stride, pad, dilation;
} WindowAxis;

INLINE int reach_start(WindowAxis reach, int output) { return output * reach.stride - reach.pad; }
INLINE bool is_within(int position, int size) { return (uint)position < (uint)size; }

// The positions that a launch works on, with the innermost axis first, and the size of one work-item's block.
typedef struct {
  int size[3], block[3];
} Grid;

typedef struct {
  int begin[3], end[3];
} Block;

// Past the last block, it starts beyond the grid.
INLINE Block block_of(Grid grid, uint id) {
  Block block;
  UNROLLED for (int axis = 0; axis < 3; ++axis) {
    const int side = LOOPS ? grid.block[axis] : 1;
    const uint blocks = ceil_div(grid.size[axis], side);
    block.begin[axis] = (axis < 2 ? id % blocks : id) * side;
    block.end[axis] = block.begin[axis] + min(side, grid.size[axis] - block.begin[axis]);
    id /= blocks;
  }
  return block;
}

// Runs the next statement at each of this work-item's positions.
#if LOOPS
#define FOR_EACH(grid, outer, middle, inner)                           \
  const Block block = block_of(grid, get_global_id(0));                \
  for (int outer = block.begin[2]; outer < block.end[2]; ++outer)      \
    for (int middle = block.begin[1]; middle < block.end[1]; ++middle) \
      for (int inner = block.begin[0]; inner < block.end[0]; ++inner)
#else
#define FOR_EACH(grid, outer, middle, inner)                                         \
  const Block block = block_of(grid, get_global_id(0));                              \
  const int outer = block.begin[2], middle = block.begin[1], inner = block.begin[0]; \
  if (outer < grid.size[2])
#endif
