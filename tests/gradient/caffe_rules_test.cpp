#include "api/gradients.h"
#include "caffe/nets.h"
#include "gradient/differences.h"
#include "reference/evaluate.h"

// Where Caffe's backward pass makes a choice that finite differences cannot show.
namespace netc::test {
namespace {

using Floats = std::vector<float>;

// Every output by name. The top diffs follow the inputs.
std::map<std::string, Floats> run_backward(const std::string& prototxt, std::vector<std::string> top_diffs,
                                           const std::vector<Tensor>& inputs) {
  const Graph both = gradient_graph(net_with_weights(prototxt), {std::move(top_diffs)});
  const std::vector<Tensor> results = reference::run(both, inputs);
  std::map<std::string, Floats> named;
  for (std::size_t i = 0; i < results.size(); ++i) named[both.outputs[i].name] = values_of(results[i]);
  return named;
}

TEST_CASE("a tie gives its whole gradient to one value", "[gradient]") {
  const Tensor ones = Tensor::filled({1, 1, 2, 2}, 1);
  const std::string x = input("x", ones.shape());
  CHECK(run_backward(x + layer("y", "Pooling", {"x"}, "pooling_param { kernel_size: 2 }"), {"y"},
                     {ones, Tensor({1, 1, 1, 1}, {3})})["diff/x"] == Floats{3, 0, 0, 0});
  auto larger =
      run_backward(x + input("z", ones.shape()) + layer("y", "Eltwise", {"x", "z"}, "eltwise_param { operation: MAX }"),
                   {"y"}, {ones, ones, ones});
  CHECK(larger["diff/x"] == Floats(4, 0));
  CHECK(larger["diff/z"] == Floats(4, 1));
}

TEST_CASE("a loss starts from its weight, even where the label's probability rounds to nothing", "[gradient]") {
  const std::string net = two_values() + input("label", {1});
  const std::vector<Tensor> inputs{Tensor({1, 2}, {200, -200}), Tensor({1}, {1})};
  auto found = run_backward(net + layer("loss", "SoftmaxWithLoss", {"x", "label"}), {}, inputs);
  CHECK(found["diff/x"] == Floats{1, -1});
  CHECK(found["diff/label"] == Floats{0});
  CHECK(run_backward(net + layer("loss", "SoftmaxWithLoss", {"x", "label"}, "loss_weight: 0.25"), {},
                     inputs)["diff/x"] == Floats{0.25, -0.25});
}

TEST_CASE("no gradient passes propagate_down, or reaches stored statistics", "[gradient]") {
  const Tensor ones = Tensor::filled({1, 2}, 1);
  const std::string net = two_values() + layer("y", "Power", {"x"}, "propagate_down: false power_param { scale: 2 }");
  CHECK(run_backward(net, {"y"}, {ones, ones})["diff/x"] == Floats{0, 0});
  CHECK(run_backward("force_backward: true\n" + net, {"y"}, {ones, ones})["diff/x"] == Floats{2, 2});
  CHECK(run_backward(two_values() + layer("y", "BatchNorm", {"x"}), {"y"}, {ones, ones})["diff/y.1"] == Floats{0, 0});
}

TEST_CASE("layers that share a blob each get the sum of their gradients", "[gradient]") {
  const std::string shared = "param { name: 'w' } inner_product_param { num_output: 1 bias_term: false }";
  auto found =
      run_backward(two_values() + layer("a", "InnerProduct", {"x"}, shared) + layer("b", "InnerProduct", {"x"}, shared),
                   {"a", "b"}, {Tensor({1, 2}, {1, 2}), Tensor({1, 1}, {10}), Tensor({1, 1}, {100})});
  CHECK(found["diff/a.0"] == Floats{110, 220});
  CHECK(found["diff/b.0"] == found["diff/a.0"]);
}

TEST_CASE("a layer without a gradient is refused by name, if the way back leads through it", "[gradient]") {
  const Graph net = net_with_weights(two_values() + layer("best", "ArgMax", {"x"}) + layer("step", "Threshold", {"x"}) +
                                     layer("y", "TanH", {"x"}));
  CHECK_THAT(error_of([&] { gradient_graph(net, {{"best"}}); }),
             mentions("layer 'best': its type, ArgMax, has no gradient"));
  CHECK_THAT(error_of([&] { gradient_graph(net, {{"step"}}); }),
             mentions("layer 'step': its type, Threshold, has no gradient"));
  CHECK(names_of(gradient_graph(net, {{"y"}}).outputs).back() == "diff/x");
}

}  // namespace
}  // namespace netc::test
