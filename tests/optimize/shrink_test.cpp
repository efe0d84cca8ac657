#include "optimize/shrink.h"

#include <cmath>

#include "base/compact_values.h"
#include "compare/output_change.h"
#include "graph/cost.h"
#include "reference/evaluate.h"
#include "support/catch.h"
#include "support/matrices.h"
#include "support/random_graph.h"
#include "support/sketch.h"

namespace netc::test {
namespace {

TEST_CASE("a split at full rank keeps the bias, the epilogue and the axis", "[optimize]") {
  Sketch net(1);
  const ValueId x = net.input({2, 3, 4, 5});
  const auto product = [&] { return net.build.node(op::MatMul{2}, {x, net.weights({20, 6}), net.weights({6})}); };
  Graph graph = net.finish({net.relu(net.build.add(product(), product()))});
  graph.layers = {{"fc"}};
  graph.nodes.back().layers = {0};
  const std::vector<Tensor> inputs = random_inputs(graph, 1);
  const std::vector<Tensor> expected = reference::run(graph, inputs);
  const ShrinkReport report = shrink(graph, {.low_rank = {{"fc", 6}}});
  verify(graph);
  CHECK(graph.nodes.size() == 3);
  check_close(reference::run(graph, inputs), expected);
  CHECK_THAT(report.notes.at(0), mentions("only one below 5"));
  CHECK_THAT(error_of([&] { shrink(graph, {.low_rank = {{"fc", 2}}}); }), mentions("split before"));
}

TEST_CASE("pruning zeroes just that share, by magnitude", "[optimize]") {
  Graph graph = matrix_net(Tensor({2, 4}, {3, -2, 0, 2, -9, 1, 2, 5}));
  const ShrinkReport report = shrink(graph, {.prune = {{"fc", 0.5}}});
  CHECK(values_of(weights_in(graph)) == std::vector<float>{3, 0, 0, 0, -9, 0, 2, 5});
  CHECK(report.changes.at(0).error == std::sqrt(9.0 / 128));
  CHECK_THAT(report.notes.at(0), mentions("stays dense"));
}

TEST_CASE("a pruned matrix is sparse, and stays so in fp16", "[optimize]") {
  Graph graph = matrix_net(random_tensor({100, 400}, 1));
  CHECK(shrink(graph, {.prune = {{"fc", 0.9}}}).notes.empty());
  CHECK(multiply_adds(graph, graph.nodes[0]) == 4000);
  const Tensor floats = weights_in(graph);
  shrink(graph, {.fp16_weights = true});
  CHECK((is_sparse(weights_in(graph)) && holds_halves(weights_in(graph))));
  check_close(weights_in(graph), floats, 0x1p-11F);
  shrink(graph, {.prune = {{"fc", 0.95}}});
  CHECK(holds_halves(weights_in(graph)));
  CHECK(multiply_adds(graph, graph.nodes[0]) == 2000);
}

TEST_CASE("fp16 takes the weights that it can hold", "[optimize]") {
  const auto rounded = [](float weight) {
    Graph graph = matrix_net(Tensor({1, 2}, std::vector{0.0F, weight}));
    shrink(graph, {.fp16_weights = true});
    CHECK_FALSE(holds_halves(*graph.constant(graph.nodes[0].inputs[kBiasInput])));
    return weights_in(graph).data()[1];
  };
  CHECK(rounded(-65504) == -65504);
  CHECK(rounded(2049.5F) == 2050);
  CHECK(rounded(1.2345e-7F) == 1.2345e-7F);
  for (const float weight : {65600.0F, -1e9F, INFINITY, NAN})
    CHECK_THAT(error_of([&] { rounded(weight); }), mentions("layer 'fc'") && mentions("65504"));
}

TEST_CASE("weights that are not finite are neither split nor pruned", "[optimize]") {
  Graph graph = matrix_net(Tensor({2, 2}, {1, NAN, 3, 4}));
  CHECK_THAT(error_of([&] { shrink(graph, {.low_rank = {{"fc", 1}}}); }), mentions("NaN"));
  CHECK_THAT(error_of([&] { shrink(graph, {.prune = {{"fc", 0.5}}}); }), mentions("NaN"));
}

TEST_CASE("the change of an output counts top classes, and matches boxes in any order", "[optimize]") {
  OutputChange classes{{.kind = OutputKind::kProbabilities}};
  classes.add(Tensor({1, 2, 2}, {0, 0.25F, 1, 0.75F}), Tensor({1, 2, 2}, {0, 1, 1, 0}));
  classes.add(Tensor::filled({1, 2}, 0), Tensor::filled({2, 2}, 0));
  CHECK(std::tuple(classes.same_predictions, classes.predictions, classes.other_shapes) == std::tuple(1, 2, 1));
  CHECK(classes.deviation.largest() == 0.75);
  CHECK(classes.deviation.relative() == 0.75);

  OutputChange boxes{{.kind = OutputKind::kDetections}};
  const Tensor original({1, 1, 2, 7}, {0, 1, 0.875F, 0, 0, 1, 1, 0, 2, 0.75F, 0, 0, 1, 1});
  boxes.add(Tensor({1, 1, 2, 7}, {0, 2, 0.75F, 0, 0, 1, 0.9F, 0, 1, 0.625F, 0, 0, 1, 1}), original);
  CHECK(std::tuple(boxes.same_predictions, boxes.predictions, boxes.deviation.largest()) == std::tuple(2, 2, 0.25));
  boxes.add(Tensor({1, 1, 1, 7}, {0, 1, 1, 2, 2, 3, 3}), original);
  CHECK(std::tuple(boxes.same_predictions, boxes.predictions, boxes.deviation.largest()) == std::tuple(2, 5, 1.0));

  OutputChange sure_boxes{.output = {.kind = OutputKind::kDetections}, .threshold = 0.8F};
  sure_boxes.add(Tensor({1, 1, 1, 7}, {0, 1, 0.625F, 0, 0, 1, 1}), original);
  CHECK(std::tuple(sure_boxes.changed_predictions(), sure_boxes.predictions) == std::tuple(1, 1));
}

TEST_CASE("the change of plain values has the least cosine of an item, and ranks them if asked", "[optimize]") {
  OutputChange vectors{.ranks_values = true};
  vectors.add(Tensor({3, 2}, {0, 0, 2, 0, 4, 3}), Tensor({3, 2}, {0, 0, 1, 0, 3, 4}));
  CHECK(vectors.least_cosine == 24.0 / 25);
  CHECK(std::tuple(vectors.changed_predictions(), vectors.predictions, vectors.is_map) == std::tuple(1, 3, false));
}

}  // namespace
}  // namespace netc::test
