#include "passes/fold_constants.h"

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

}  // namespace
}  // namespace netc::test
