// The SOFTMAX of each line of x, its STANDARDIZED values, its LARGEST, its MEAN, or else its sum.
// A line is a pixel's channels, at any stride.
// With ALONG, vectors run along a line, which on a GPU a whole work-group shares. Without, each lane has its own line.
// The grid is lines or vectors of them x rows.
#include "memory.cl"

#define TEAM (ALONG ? GROUP : 1)
#define PIECE (ALONG ? LANES : 1)  // The part of a line that is in one vector.

typedef struct {
  Pointer start;
  Layout layout;
  int lines;  // That are left in the row.
} Line;

INLINE Line line_at(Pointer start, Layout layout, int row, int pixel) {
  return (Line){advance(start, offset_of(layout, row, pixel)), layout, layout.width - pixel};
}

INLINE int lane_stride(Line line) { return ALONG ? line.layout.channel_stride : line.layout.pixel_stride; }
INLINE int lanes_at(Line line, int index) { return ALONG ? line.layout.channels - index : line.lines; }

INLINE Vector load_piece(Line line, int index, float fill) {
  const Pointer from = advance(line.start, index * line.layout.channel_stride);
  return load_strided(from, lane_stride(line), lanes_at(line, index), fill);
}

INLINE void store_piece(Vector values, Line line, int index) {
  store_strided(values, advance(line.start, index * line.layout.channel_stride), lane_stride(line), lanes_at(line, index));
}

// Gives every lane of the team the maximum or the sum of all that share its line.
INLINE Vector combine(Vector values, bool takes_largest, local float* shared) {
#if ALONG
  const Lanes lanes = {values};
  float result = lanes.lane[0];
  for (int i = 1; i < LANES; ++i) result = takes_largest ? fmax(result, lanes.lane[i]) : result + lanes.lane[i];
#if TEAM > 1
  const int id = get_local_id(0);
  shared[id] = result;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = TEAM / 2; distance > 0; distance /= 2) {
    if (id < distance) {
      shared[id] = takes_largest ? fmax(shared[id], shared[id + distance]) : shared[id] + shared[id + distance];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  result = shared[0];
#endif
  return result;
#else
  return values;
#endif
}

// Of the line's values less `centre`, of their squares, or for a softmax of their exponentials.
INLINE Vector sum_line(Line line, int first, Vector centre, bool squares, local float* shared) {
  Vector total = 0, sum = 0;  // Two levels lose less over a long line.
  for (uint i = first, terms = 1; i < line.layout.channels; i += TEAM * PIECE, ++terms) {
    const Lanes centres = {centre};  // Along a line, they are all the same.
    const Vector term = load_piece(line, i, SOFTMAX ? -INFINITY : centres.lane[0]) - centre;
    sum += SOFTMAX ? exp(term) : squares ? term * term : term;
    if (terms % 256 > 0) continue;
    total += sum;
    sum = 0;
  }
  return combine(total + sum, false, shared);
}

INLINE void reduce_line(Line from, Line to, float epsilon, local float* shared) {
  const int first = TEAM > 1 ? get_local_id(0) * PIECE : 0, length = from.layout.channels;
#if SOFTMAX || LARGEST
  Vector largest = -INFINITY;
  for (uint i = first; i < length; i += TEAM * PIECE) {
    const Vector values = load_piece(from, i, -INFINITY);
    largest = values > largest ? values : largest;
  }
  largest = combine(largest, true, shared + TEAM);
#endif
#if LARGEST
  if (first == 0) store_piece(largest, to, 0);
#elif SOFTMAX
  const Vector total = sum_line(from, first, largest, false, shared);
  for (uint i = first; i < length; i += TEAM * PIECE) store_piece(exp(load_piece(from, i, 0) - largest) / total, to, i);
#else
  Vector result = sum_line(from, first, 0, false, shared);
#if MEAN || STANDARDIZED
  // Adding the mean of what is left makes it exact for equal values.
  result /= (float)length;
  const Vector left = sum_line(from, first, result, false, shared + TEAM) / (float)length;
  result = isfinite(left) ? result + left : result;
#endif
#if STANDARDIZED
  const Vector deviation = sqrt(sum_line(from, first, result, true, shared) / (float)length + epsilon);
  for (uint i = first; i < length; i += TEAM * PIECE) store_piece((load_piece(from, i, 0) - result) / deviation, to, i);
#else
  if (first == 0) store_piece(result, to, 0);
#endif
#endif
}

KERNEL lines(OPERAND(x), OPERAND(y), const float epsilon, const Grid grid) {
  local float shared[2 * TEAM];
#if TEAM > 1
  const Block block = block_of(grid, get_group_id(0));
  const int row = block.begin[1], index = block.begin[0];
#else
  FOR_EACH(grid, unused, row, index)
#endif
  {
    const int pixel = ALONG ? index : index * LANES;
    reduce_line(line_at(START(x), x, row, pixel), line_at(START(y), y, row, pixel), epsilon, shared);
  }
}
