#include <fmt/format.h>

#include "nets.h"

namespace netc::test {
namespace {

using Names = std::vector<std::string>;

const Tensor kValues({1, 2}, {-1, 2});

std::string times(int factor) { return fmt::format("power_param {{ scale: {} }} ", factor); }

TEST_CASE("an input is declared by fields, by a layer or by a data layer") {
  const auto shapes = [](const std::string& text) {
    const Graph graph = NetFiles{text}.import().graph;
    std::vector<Shape> found;
    found.reserve(graph.inputs.size());
    for (const Port& port : graph.inputs) found.push_back(graph.shape(port.value));
    return found;
  };
  const std::vector<Shape> two = {{1, 2, 3, 4}, {5, 6, 7, 8}};
  CHECK(shapes("input: ['a', 'b'] input_dim: [1, 2, 3, 4, 5, 6, 7, 8]") == two);
  CHECK(shapes("input: 'a' input_shape { dim: [1, 2, 3, 4] }" + input("b", two[1])) == two);
  CHECK(shapes("input: 'x'" + two_values()) == std::vector<Shape>{{1, 2}});
  CHECK(shapes(layer("a", "Input", {}, "top: 'b' input_param { shape { dim: 3 } }")) == std::vector<Shape>{{3}, {3}});
  CHECK(shapes(layer("a", "MemoryData", {},
                     "top: 'label' memory_data_param { batch_size: 5 channels: 6 height: 7 width: 8 }")) ==
        std::vector<Shape>{two[1], {5}});
}

TEST_CASE("a training net needs its input's size, and only the layers that the wanted output needs") {
  NetFiles net{layer("data", "Data", {}, "top: 'label' data_param { source: 'lmdb' forks_own: 1 }") +
               layer("y", "ReLU", {"data"}) +
               layer("loss", "ForksOwnLoss", {"y", "label"}, "forks_own_param { a: 1 }")};
  CHECK_THAT(net.error(), mentions("--input-shape data="));
  net.options.input_shapes["data"] = {1, 2};
  CHECK_THAT(net.error(), mentions("'ForksOwnLoss'") && mentions("--output-blob"));
  net.options.outputs = {"y"};
  const Graph graph = net.import().graph;
  CHECK(graph.layers.size() == 3);
  CHECK(graph.nodes.size() == 1);
}

TEST_CASE("options that name what the net lacks are refused") {
  NetFiles net{two_values() + layer("prob", "Softmax", {"x"})};
  net.options.outputs = {"porb"};
  CHECK_THAT(net.error(), mentions("'porb'") && mentions("'prob'?"));
  net.options = {.input_shapes = {{"data", {1, 2}}}};
  CHECK_THAT(net.error(), mentions("'data'") && mentions("'x'"));
  net.options = {.layer_aliases = {{"Theirs", "Nothing"}}};
  CHECK_THAT(net.error(), mentions("'Nothing'"));
}

TEST_CASE("an input smaller than a kernel leads to --input-shape, but a placeholder that Caffe accepts converts") {
  const auto net = [](const char* pad) {
    return NetFiles{input("x", {1, 1, 1, 1}) +
                    layer("y", "Pooling", {"x"}, fmt::format("pooling_param {{ kernel_size: 3 pad: {} }}", pad))};
  };
  CHECK_THAT(net("0").error(), mentions("net.prototxt:2: layer 'y'") && mentions("--input-shape x="));
  CHECK(net("1").run({ramp({2, 1, 5, 4})})[0].shape() == Shape{2, 1, 5, 4});
}

TEST_CASE("the outputs are the unread blobs, or else the silenced ones") {
  const std::string branches = two_values() + layer("a", "ReLU", {"x"}) + layer("b", "TanH", {"x"});
  CHECK(names_of(NetFiles{branches + input("spare", {1})}.import().graph.outputs) == Names{"a", "b", "spare"});
  CHECK(names_of(NetFiles{branches + "layer { type: 'Silence' bottom: 'a' }"}.import().graph.outputs) == Names{"b"});
  CHECK(names_of(NetFiles{branches + "layer { type: 'Silence' bottom: ['a', 'b'] }"}.import().graph.outputs) ==
        Names{"a", "b"});
  CHECK_THAT(NetFiles{branches + "layer { name: 'lost' type: 'ReLU' bottom: 'a' }"}.error(), mentions("layer 'lost'"));
}

TEST_CASE("phase, level and stage choose the layers") {
  NetFiles net{"state { stage: 'file' phase: TRAIN }" + two_values() +
               in_place("p", "Power", "x", times(2) + "include { phase: TRAIN }") +
               in_place("p", "Power", "x", times(3) + "exclude { phase: TRAIN }") +
               in_place("q", "Power", "x", times(5) + "include { min_level: 1 } include { stage: ['file', 'extra'] }") +
               in_place("r", "Power", "x", times(7) + "include { stage: 'file' not_stage: 'extra' }")};
  const auto factor = [&] { return -net.run({kValues})[0].values()[0]; };
  CHECK(factor() == 21);
  net.options = {.phase = Phase::kTrain};
  CHECK(factor() == 14);
  net.options = {.level = 1};
  CHECK(factor() == 105);
  net.options = {.stages = {"extra"}};
  CHECK(factor() == 15);
}

TEST_CASE("a layer may work in place on the input, and an earlier reader keeps the earlier value") {
  const NetFiles net{two_values() + layer("before", "Flatten", {"x"}) + in_place("relu", "ReLU", "x")};
  check_close(net.run({kValues}), std::vector{Tensor({1, 2}, {0.0F, 2}), kValues});
}

TEST_CASE("work in place on a view shows in the later readers of its source, at any size") {
  const auto later = [](const char* type) {
    const NetFiles net{input("x", {1, 2, 1}) + layer("view", type, {"x"}) + in_place("relu", "ReLU", "view") +
                       layer("later", "Power", {"x"}, times(2))};
    return net.run({Tensor({1, 1, 3}, {-1, 2, 3})}).back();
  };
  for (const char* type : {"Split", "Flatten", "Concat", "Slice"})
    check_close(later(type), Tensor({1, 1, 3}, {0.0F, 4, 6}));
  check_close(later("Dropout"), Tensor({1, 1, 3}, {-2, 4, 6}));
}

TEST_CASE("a wanted blob holds its own value, and nothing moves across a ReLU") {
  NetFiles net{
      input("x", {1, 1, 1, 2}) +
          layer("conv", "Convolution", {"x"}, "convolution_param { num_output: 1 kernel_size: 1 bias_term: false }") +
          layer("relu", "ReLU", {"conv"}) + layer("bn", "BatchNorm", {"relu"}, "batch_norm_param { eps: 0 }"),
      stored_layer("conv", {Tensor({1, 1, 1, 1}, {2})}) +
          stored_layer("bn", {Tensor({1}, {1}), Tensor({1}, {1}), Tensor({1}, {1})})};
  net.options.outputs = {"bn", "conv"};
  check_close(net.run({kValues.reshaped({1, 1, 1, 2})}),
              std::vector{Tensor({1, 1, 1, 2}, {-1, 3}), Tensor({1, 1, 1, 2}, {-2, 4})});
}

TEST_CASE("a blob can be wanted as it was before the layers that work on it in place") {
  NetFiles net{two_values() + layer("y", "Power", {"x"}, times(2)) + in_place("relu", "ReLU", "y")};
  net.options.outputs = {"y@0", "y", "y@1"};
  const Tensor rectified({1, 2}, {0.0F, 4});
  check_close(net.run({kValues}), std::vector{Tensor({1, 2}, {-2, 4}), rectified, rectified});
  for (const char* name : {"y@2", "y@", "y@0x", "z@0"}) {
    net.options.outputs = {name};
    CHECK_THROWS_AS(net.run({kValues}), Error);
  }
}

TEST_CASE("DummyData and Parameter are constants") {
  const NetFiles net{
      layer("dummy", "DummyData", {}, "dummy_data_param { shape { dim: [1, 2] } data_filler { value: 3 } }") +
          layer("p", "Parameter", {}, "parameter_param { shape { dim: [1, 2] } }") +
          layer("y", "Eltwise", {"dummy", "p"}),
      stored_layer("p", {kValues})};
  check_close(net.run({})[0], Tensor({1, 2}, {2, 5}));
}

TEST_CASE("an alias maps a renamed type, and only a respelt one is suggested") {
  NetFiles net{two_values() + layer("y", "Relu", {"x"})};
  CHECK_THAT(net.error(), mentions("--layer-alias Relu=ReLU"));
  net.options.layer_aliases["Relu"] = "ReLU";
  check_close(net.run({kValues})[0], Tensor({1, 2}, {0.0F, 2}));
  CHECK_THAT(NetFiles{two_values() + layer("y", "Blip", {"x"})}.error(), !mentions("Clip"));
}

TEST_CASE("a blob that is made twice is refused") {
  CHECK_THAT(NetFiles{two_values() + layer("y", "ReLU", {"x"}) + layer("y", "TanH", {"x"})}.error(),
             mentions(":3:") && mentions("exists already"));
}

}  // namespace
}  // namespace netc::test
