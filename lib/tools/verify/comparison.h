#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace netc {

// How far one blob is from what it should be.
struct Difference {
  // The largest error, as a share of the largest finite magnitude expected. Infinite if the shapes differ, or a NaN or
  // an infinity is not matched.
  double error = 0;
  std::string description;  // Such as "0.5 at [0, 3] where 0.25 is expected". Empty if there is no error.
};

// Agreeing with a tensor that has none proves nothing.
bool has_finite_value(const Tensor& tensor);

// 0 for two NaNs or equal infinities, and infinite for any other pair that is not finite.
double distance_between(float got, float expected);

Difference compare(const Tensor& got, const Tensor& expected);

// The same, but where `marks` is not 0 the values are positions or labels. Those must be equal, and do not set the
// scale. The marks repeat if they are fewer than the values, and there may be none.
Difference compare(const Tensor& got, const Tensor& expected, const Tensor& marks);

// The same for rows of detections. Those of one image whose scores agree within the tolerance may come in any
// order, as rounding decides it.
Difference compare_detections(const Tensor& got, const Tensor& expected, double tolerance);

// The description, and by how much it misses.
std::string describe_excess(const Difference& difference, double tolerance);

// "[0, 3, 1]" for an offset into the values.
std::string position_in(const Shape& shape, Index offset);

// For each of the graph's values on these inputs, a tensor that is 1 wherever the value holds a position that ArgMax or
// a pooling mask picked, and 0 elsewhere. It has no values if there is no such place.
std::vector<Tensor> mark_positions(Graph graph, std::span<const Tensor> inputs);

}  // namespace netc
