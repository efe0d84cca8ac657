#include "support/bad_values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "base/tensor.h"
#include "graph/uses.h"
#include "reference/evaluate.h"
#include "support/catch.h"
#include "support/random_graph.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

// As in Caffe, the maximum of a window of NaN is the lowest float. Whether sums of that overflow depends on their
// order.
bool computes_with_lowest(Graph graph, const std::vector<Tensor>& inputs) {
  graph.outputs.clear();
  for (const Node& node : graph.nodes) {
    for (const ValueId input : node.inputs) {
      const auto makes_input = [&](const Node& maker) {
        return std::holds_alternative<op::Pool>(maker.op) && maker.outputs[0] == input;
      };
      if (std::ranges::any_of(graph.nodes, makes_input))
        graph.outputs.push_back({std::to_string(graph.outputs.size()), input});
    }
  }
  remove_unused(graph);
  return !graph.outputs.empty() && std::ranges::any_of(reference::run(graph, inputs), [](const Tensor& pooled) {
    return std::ranges::count(pooled.values(), std::numeric_limits<float>::lowest()) > 0;
  });
}

}  // namespace

BadValues BadValues::non_finite(const Graph& graph, std::uint32_t seed) {
  std::mt19937 random(seed);
  BadValues bad;
  for (int tries = 4; tries >= 0; --tries) {  // The last has none.
    bad.inputs_ = random_inputs(graph, seed);
    const std::span<float> values = bad.inputs_[0].writable();
    for (auto count = tries == 0 ? 0 : 1 + random() % 3; count > 0; --count) {
      const float value = std::array{NAN, INFINITY, -INFINITY}[random() % 3];
      values[random() % values.size()] = value;
    }
    if (!computes_with_lowest(graph, bad.inputs_)) break;
  }
  bad.expected_ = reference::run(graph, bad.inputs_);
  return bad;
}

BadValues BadValues::outliers(const Graph& graph, std::uint32_t seed) {
  const auto with_value = [&](float value) {
    std::mt19937 random(seed);
    std::vector<Tensor> inputs = random_inputs(graph, seed);
    const Index size = inputs[0].size();
    const Index width = inputs[0].shape().back();
    const auto first = static_cast<Index>(random() % size);
    const auto side = static_cast<Index>(1 + random() % 4);
    for (Index i = 0; i < side * side; ++i)
      inputs[0].writable()[(first + i / side * width + i % side) % size] = value * std::sqrt(static_cast<float>(1 + i));
    return inputs;
  };
  BadValues bad;
  bad.inputs_ = with_value(-9999);
  bad.expected_ = reference::run(graph, bad.inputs_);
  const std::vector<Tensor> without = reference::run(graph, with_value(0));
  for (std::size_t output = 0; output < without.size(); ++output) {
    std::vector<Index>& reached = bad.reached_.emplace_back();
    for (Index i = 0; i < without[output].size(); ++i) {
      if (without[output].data()[i] != bad.expected_[output].data()[i]) reached.push_back(i);
    }
  }
  return bad;
}

void BadValues::check(std::span<const Tensor> results) const {
  INFO((reached_.empty() ? "with values that are not finite" : "with outliers"));
  if (reached_.empty()) return check_close(results, expected_);
  check_close(results, expected_, 0.05F);  // Within reach, a sum may have lost all digits below the outlier's.
  for (std::size_t output = 0; output < results.size(); ++output) {
    Tensor got = copy_of(results[output]);
    Tensor expected = copy_of(expected_[output]);
    for (const Index i : reached_[output]) got.writable()[i] = expected.writable()[i] = 0;
    INFO("out of their reach, in output " << output);
    check_close(got, expected);
  }
}

}  // namespace netc::test
