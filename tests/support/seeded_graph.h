#pragma once

#include <cstdint>
#include <random>

#include "graph/builder.h"
#include "support/tensors.h"

namespace netc::test {

// A graph under construction, with choices and weights that are drawn from a seed, and are the same on every machine.
class SeededGraph {
 public:
  explicit SeededGraph(std::uint32_t seed = 1) : random_(seed) {}
  SeededGraph(const SeededGraph&) = delete;
  SeededGraph& operator=(const SeededGraph&) = delete;

  // From `low` to `high`, both included.
  Index pick(Index low, Index high) { return low + static_cast<Index>(random_() % (high - low + 1)); }
  Index one_of(const Shape& choices) { return choices[pick(0, std::ssize(choices) - 1)]; }
  bool one_in(Index chances) { return pick(1, chances) == 1; }

  ValueId weights(Shape shape, float low = -1, float high = 1) {
    return build.constant(random_tensor(std::move(shape), random_(), low, high));
  }

  Graph graph;
  Builder build{graph};

 private:
  std::mt19937 random_;
};

}  // namespace netc::test
