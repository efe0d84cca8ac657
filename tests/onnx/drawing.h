#pragma once

#include <fmt/core.h>

#include "graph/uses.h"
#include "support/graph_builder.h"

namespace netc::test {

// A seeded graph whose nodes come from `b`, and need not be fit for fusing.
struct Drawing : GraphBuilder {
  using GraphBuilder::GraphBuilder;

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[pick(0, std::ssize(choices) - 1)];
  }
  Shape sizes(Index count, Index low, Index high) {
    Shape shape(count);
    for (Index& size : shape) size = pick(low, high);
    return shape;
  }

  // Five levels from 0 to 1, so that there are ties.
  ValueId coarse(ValueId x) {
    ValueId total = b.apply(x, Function::kThreshold, -0.6F);
    for (const float level : {-0.2F, 0.2F, 0.6F}) total = b.add(total, b.apply(x, Function::kThreshold, level));
    return b.linear(total, 0.25F);
  }

  const Graph& finish(const Values& outputs) {
    for (const ValueId value : outputs) graph.outputs.push_back({fmt::format("y{}", graph.outputs.size()), value});
    remove_unused(graph);
    return graph;
  }

  Builder& b = build;
};

}  // namespace netc::test
