#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace netc::test {

// Seeded inputs with a few bad values, and what the reference makes of them.
class BadValues {
 public:
  // NaN and both infinities. They must end up where the reference has them.
  static BadValues non_finite(const Graph& graph, std::uint32_t seed);
  // A no-data value, in one place or in a block. The outputs out of its reach must be as exact as without it.
  static BadValues outliers(const Graph& graph, std::uint32_t seed);

  const std::vector<Tensor>& inputs() const { return inputs_; }
  void check(std::span<const Tensor> results) const;

 private:
  std::vector<Tensor> inputs_;
  std::vector<Tensor> expected_;
  std::vector<std::vector<Index>> reached_;  // By the outliers, in each output.
};

}  // namespace netc::test
