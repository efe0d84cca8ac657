#include "passes/fold_constants.h"

#include "graph/cost.h"
#include "passes/fuse.h"
#include "reference/evaluate.h"
#include "support/catch.h"
#include "support/graph_builder.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

TEST_CASE("what depends on an input's size folds only for a plan") {
  GraphBuilder net;
  const ValueId x = net.input({1, 1, 1, 2});
  const ValueId boxes = net.add(op::PriorBox{.widths = {1}, .heights = {1}, .variances = {1, 1, 1, 1}}, {x, x});
  net.output(net.step(boxes, {Function::kLinear, 2}));
  CHECK(fold_constants(net.graph) == 0);
  CHECK(fold_sized_constants(net.graph) == 2);
  verify(net.graph);
  check_close(*net.graph.constant(net.graph.outputs[0].value),
              Tensor({1, 2, 8}, {0, 0, 1, 2, 1, 0, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2}));
}

TEST_CASE("a constant that is still needed survives the folding of one of its readers") {
  GraphBuilder net;
  const ValueId constant = net.graph.add_constant(Tensor({2}, {-1, 1}));
  const ValueId rectified = net.relu(constant);
  net.output(rectified);
  net.output(net.sum(net.input({2}), constant));
  net.output(net.sum(rectified, rectified));
  CHECK(fold_constants(net.graph) == 2);
  verify(net.graph);
  check_close(*net.graph.constant(net.graph.outputs[0].value), Tensor({2}, {0.0F, 1}));
  check_close(*net.graph.constant(net.graph.outputs[2].value), Tensor({2}, {0.0F, 2}));
}

TEST_CASE("an error while folding names the layer") {
  GraphBuilder net;
  net.output(net.add(op::Gather{}, {net.weights({2}), net.graph.add_constant(Tensor({}, {2}))}));
  CHECK_THAT(error_of([&] { fold_constants(net.graph); }), mentions("layer 'Gather0'"));
}

TEST_CASE("layers that share a matrix keep one copy of it, but for one that is scaled") {
  GraphBuilder net;
  const ValueId matrix = net.weights({8, 8});
  const ValueId bias = net.weights({8});
  ValueId x = net.input({1, 8});
  for (int step = 0; step < 5; ++step) {
    x = net.add(op::MatMul{}, {x, net.add(op::Transpose{{1, 0}}, {matrix}), bias});
    if (step == 2) x = net.step(x, {Function::kLinear, 0.25F});
  }
  net.output(x);
  const std::vector<Tensor> inputs = {ramp({1, 8})};
  const std::vector<Tensor> expected = reference::run(net.graph, inputs);
  fuse(net.graph);
  verify(net.graph);
  CHECK(constant_bytes(net.graph) == 2 * (64 + 8) * Index{sizeof(float)});
  check_close(reference::run(net.graph, inputs), expected);
}

}  // namespace
}  // namespace netc::test
