#include <algorithm>
#include <functional>
#include <map>

#include "passes/fold_constants.h"
#include "passes/fuse.h"
#include "passes/rewrites.h"
#include "reference/evaluate.h"
#include "support/catch.h"
#include "support/random_graph.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

constexpr std::uint32_t kSeeds = 60;

std::vector<Shape> larger_shapes(const Graph& graph) {
  const Shape& shape = graph.shape(graph.inputs[0].value);
  return {{shape[0] % 3 + 1, shape[1], shape[2] + 3, shape[3] + 2}};
}

void check_same_results(const Graph& rewritten, const Graph& original, std::uint32_t seed) {
  verify(rewritten);
  const std::vector<Tensor> inputs = random_inputs(rewritten, seed);
  check_close(reference::run(rewritten, inputs), reference::run(original, inputs));
}

TEST_CASE("each pass keeps the results of random graphs, also at a second input size") {
  const std::map<std::string, std::function<void(Graph&)>> rewrites = {
      {"drop_identities", passes::drop_identities},
      {"fold_into_weights", passes::fold_into_weights},
      {"fill_epilogues", passes::fill_epilogues},
      {"merge_chains", passes::merge_chains},
      {"collapse_affine_runs", passes::collapse_affine_runs},
      {"fuse", fuse},
      {"fuse twice", [](Graph& graph) {
         fuse(graph);
         fuse(graph);
       }}};
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
    const Graph original = random_graph(seed);
    for (const auto& [name, rewrite] : rewrites) {
      CAPTURE(seed, name);
      Graph graph = original;
      fold_constants(graph);
      rewrite(graph);
      check_same_results(graph, original, seed);
      resize_inputs(graph, larger_shapes(graph));
      check_same_results(graph, original, seed);
    }
  }
}

TEST_CASE("folding for one size keeps the results of random graphs at that size") {
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
    CAPTURE(seed);
    const Graph original = random_graph(seed);
    Graph graph = original;
    resize_inputs(graph, larger_shapes(graph));
    fold_sized_constants(graph);
    check_same_results(graph, original, seed);
  }
}

TEST_CASE("fused epilogues have the form that back ends rely on") {
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
    CAPTURE(seed);
    Graph graph = random_graph(seed);
    fuse(graph);
    for (const Node& node : graph.nodes) {
      const Steps* epilogue = epilogue_of(node.op);
      if (epilogue == nullptr) continue;
      Index next = kFirstEpilogueInput;
      for (const Step& step : *epilogue) {
        if (!step.has_operand()) continue;
        const ValueId operand = node.inputs[next++];
        const bool residual = &step == epilogue->data() && step.function == Function::kAdd && step.alpha == 1 &&
                              !step.broadcast && graph.shape(operand) == graph.shape(node.outputs[0]);
        CHECK((residual || (step.function == Function::kPrelu && graph.constant(operand) != nullptr)));
      }
    }
  }
}

TEST_CASE("a graph without weights fuses into the same nodes as one with them") {
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
    CAPTURE(seed);
    Graph full = random_graph(seed);
    Graph bare = full;
    for (Value& value : bare.values) {
      if (value.constant) value.constant = Tensor::shape_only(value.shape);
    }
    fuse(full);
    fuse(bare);
    verify(bare);
    CHECK(std::ranges::equal(full.nodes, bare.nodes, {}, &Node::layers, &Node::layers));
  }
}

TEST_CASE("the random graphs give every rewrite work to do") {
  std::vector<FusionReport> reports;
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
    Graph graph = random_graph(seed);
    reports.push_back(fuse(graph));
  }
  for (const auto count : {&FusionReport::folded_into_weights, &FusionReport::residuals, &FusionReport::activations,
                           &FusionReport::merged, &FusionReport::identities}) {
    CHECK(std::ranges::count_if(reports, [&](const FusionReport& report) { return report.*count > 0; }) >= 5);
  }
}

}  // namespace
}  // namespace netc::test
