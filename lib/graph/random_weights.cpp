#include "graph/random_weights.h"

#include <cmath>

namespace netc {

void fill_xavier(Tensor& weights, float fan, Draws& draws) {
  const float limit = std::sqrt(3 / fan);
  for (float& weight : weights.writable()) weight = draws.uniform(-limit, limit);
}

void fill_msra(Tensor& weights, float fan, Draws& draws) {
  const float deviation = std::sqrt(2 / fan);
  for (float& weight : weights.writable()) weight = draws.normal(0, deviation);
}

}  // namespace netc
