#include <cmath>
#include <numeric>

#include "base/bytes.h"
#include "nets.h"

namespace netc::test {
namespace {

const Tensor kX({1, 2}, {1, 10});
const Tensor kRow({1, 2}, {2, 3});

std::string product(std::string_view name, std::string_view more = {},
                    std::string_view parameters = "bias_term: false") {
  return layer(name, "InnerProduct", {"x"},
               fmt::format("{} inner_product_param {{ num_output: 1 {} }}", more, parameters));
}

std::vector<float> results(const NetFiles& net) {
  std::vector<float> values;
  for (const Tensor& output : net.run({kX})) values.push_back(output.values()[0]);
  return values;
}

NetFiles with_blob(const std::string& blob) {
  return {two_values() + product("fc"), stored_layer("fc", {}, block_field(7, blob))};
}

TEST_CASE("weights are read in every form that Caffe and its forks store") {
  const std::string shape = shape_field({1, 2});
  const std::string floats(bytes_of(kRow.values()));
  const std::vector<double> doubles = {2, 3};
  const std::vector<std::uint16_t> halves = {0x4000, 0x4200};
  const std::string legacy_shape = varint_field(1, 1) + varint_field(2, 1) + varint_field(3, 1) + varint_field(4, 2);
  for (const std::string& blob :
       {legacy_shape + block_field(5, floats), shape + block_field(8, bytes_of(std::span(doubles))),
        shape + varint_field(10, 1) + block_field(12, floats),
        shape + varint_field(10, 2) + block_field(12, bytes_of(std::span(halves))),
        '\x2D' + floats.substr(0, 4) + block_field(6, floats) + block_field(5, floats.substr(4)) + shape}) {
    CHECK(results(with_blob(blob)) == std::vector{32.0F});
  }
  CHECK(results({two_values() + product("fc", "blobs { shape { dim: [1, 2] } data: [2, 3] }")}) == std::vector{32.0F});
}

TEST_CASE("a weight keeps its layer, index and Caffe shape") {
  const Graph graph = NetFiles{two_values() + product("fc"), stored_layer("fc", {kRow})}.import().graph;
  const Value& weights = graph.values[graph.nodes[0].inputs[0]];
  CHECK(weights.shape == Shape{1, 2});
  CHECK(weights.origin.value().layer == 1);
  CHECK(weights.origin.value().index == 0);
}

TEST_CASE("weights that do not suit their layer are refused") {
  CHECK_THAT(with_blob(stored_blob(kRow.reshaped({2, 1}))).error(),
             mentions("layer 'fc'") && mentions("1x2") && mentions("2x1"));
  CHECK_THAT(with_blob(shape_field({1, 2}) + block_field(5, "1234")).error(), mentions("holds 1 values"));
  CHECK_THAT(with_blob(shape_field({1, 2}) + varint_field(10, 3) + block_field(12, "12345678")).error(),
             mentions("integers"));
  CHECK_THAT((NetFiles{two_values() + product("fc"), stored_layer("fc", {kRow, kRow})}.error()), mentions("has 2"));
  for (const Index position : {0, 70, 129}) {
    Tensor weights = ramp({1, 130});
    weights.writable()[position] = position == 0 ? INFINITY : NAN;
    CHECK_THAT((NetFiles{input("x", {1, 130}) + product("fc"), stored_layer("fc", {weights})}.error()),
               mentions("not finite"));
  }
}

TEST_CASE("a layer without weights is an error that names the unused layer most like it") {
  CHECK_THAT(NetFiles{two_values() + product("fc2")}.error(), mentions("layer 'fc2'") && mentions("--random-weights"));
  const std::string model =
      stored_layer("fc3", {ramp({5, 5})}) + stored_layer("top", {kRow}) + stored_layer("fc2_ms", {kRow});
  CHECK_THAT((NetFiles{two_values() + product("fc2"), model}.error()), mentions("layer 'fc2'") && mentions("'fc2_ms'"));
}

TEST_CASE("a written-out filler gives the values, unless the layer may only have been renamed") {
  const std::string net = two_values() + product("fc", "", "weight_filler { value: 2 }");
  CHECK(results({net, stored_layer("other", {ramp({5, 5})})}) == std::vector{22.0F});
  CHECK_THAT((NetFiles{net, stored_layer("other", {kRow, Tensor({1}, {0.0F})})}.error()), mentions("'other'"));
  for (const char* inexact :
       {"weight_filler { type: 'xavier' }", "weight_filler { valeu: 2 }", "bias_filler { value: 2 }"}) {
    CHECK_THAT(NetFiles{two_values() + product("fc", "", inexact)}.error(), mentions("needs weights"));
  }
}

TEST_CASE("shared weights may be stored under any sharer, and the last copy wins") {
  const std::string net = two_values() + product("a", "param { name: 'w' }") + product("b", "param { name: 'w' }");
  CHECK(results({net, stored_layer("b", {kRow})}) == std::vector{32.0F, 32.0F});
  CHECK(results({net, stored_layer("b", {kRow}) + stored_layer("a", {kX})}) == std::vector{101.0F, 101.0F});
  CHECK(results({net, stored_layer("b", {kRow}), {.outputs = {"a"}}}) == std::vector{32.0F});
}

TEST_CASE("layers of one name have weights only if they share them, and then fuse apart") {
  const auto twins = [](const std::string& sharing) {
    std::string second = product("twin", sharing);
    second.replace(second.find("twin"), 4, "fc");
    return NetFiles{two_values() + product("fc", sharing) + second + in_place("s", "Scale", "twin"),
                    stored_layer("fc", {kRow}) + stored_layer("s", {Tensor({1}, {2})})};
  };
  CHECK(results(twins("param { name: 'w' }")) == std::vector{32.0F, 64.0F});
  CHECK_THAT(twins("").error(), mentions(":3:") && mentions("earlier layer of that name"));
}

TEST_CASE("the caller's weights come first") {
  NetFiles net{two_values() + product("fc", "", "")};
  net.options.blobs["fc"] = {kRow.reshaped({2})};
  CHECK(results(net) == std::vector{32.0F});
  net.caffemodel = stored_layer("fc", {kX, Tensor({1}, {5})});
  CHECK(results(net) == std::vector{37.0F});
  net.options.blobs["fc"] = {ramp({3})};
  CHECK_THAT(net.error(), mentions("--set-weights gives 3"));
  net.options.blobs = {{"fc1", {kRow}}};
  CHECK_THAT(net.error(), mentions("'fc'?"));
}

// 256 filters of 16 x 4 x 4.
std::vector<float> filled(const std::string& filler) {
  const NetFiles net{
      input("x", {1, 16, 4, 4}) +
          layer("c", "Convolution", {"x"}, "convolution_param { num_output: 256 kernel_size: 4 " + filler + " }"),
      "",
      {.random_weights = true}};
  const Graph graph = net.import().graph;
  return values_of(*graph.constant(graph.nodes[0].inputs[kWeightsInput]));
}

TEST_CASE("random weights have their filler's mean and deviation, and are the same each time") {
  const auto check = [](const std::string& filler, double mean, double deviation) {
    INFO(filler);
    const std::vector<float> values = filled(filler);
    const auto count = static_cast<double>(values.size());
    const double got_mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / count;
    CHECK(std::abs(got_mean - mean) < 0.02 * deviation);
    CHECK(std::abs(std::sqrt(squares - got_mean * got_mean) / deviation - 1) < 0.02);
    CHECK(values == filled(filler));
  };
  check("weight_filler { type: 'uniform' min: 1 max: 4 }", 2.5, std::sqrt(0.75));
  check("weight_filler { type: 'gaussian' mean: 1 std: 0.5 }", 1, 0.5);
  check("weight_filler { type: 'xavier' variance_norm: FAN_OUT }", 0, 1 / 64.0);
  check("weight_filler { type: 'msra' }", 0, std::sqrt(2) / 16);
  check("", 0, 1 / 16.0);
  const std::vector<float> bilinear = filled("weight_filler { type: 'bilinear' }");
  CHECK(std::vector(bilinear.begin() + 16, bilinear.begin() + 22) ==
        std::vector{0.0625F, 0.1875F, 0.1875F, 0.0625F, 0.1875F, 0.5625F});
}

TEST_CASE("weights past the memory at hand are refused, and never made for their shapes alone") {
  NetFiles net{input("x", {1, 40000})};
  for (int i = 0; i < 4000; ++i)
    net.prototxt += layer(std::to_string(i), "InnerProduct", {"x"}, "inner_product_param { num_output: 40000 }");
  net.options.random_weights = true;
  CHECK_THAT(net.error(), mentions("MB of memory"));
  net.weights = WeightsMode::kShapeOnly;
  const Graph graph = net.import().graph;
  CHECK(graph.outputs.size() == 4000);
  CHECK(std::ranges::none_of(graph.values,
                             [](const Value& value) { return value.constant && value.constant->has_values(); }));
}

TEST_CASE("a filler that would make a filter, a matrix or a scale all zeros gives no weights") {
  const std::string other = stored_layer("other", {ramp({5, 5})});
  const std::string zeros = "weight_filler { type: 'constant' } bias_filler { value: 1 }";
  for (const std::string& missing :
       {product("y", "", zeros), product("y", "param { lr_mult: 0 }", zeros),
        layer("y", "Convolution", {"x"}, "convolution_param { num_output: 1 kernel_size: 1 " + zeros + " }"),
        layer("y", "Scale", {"x"}, "scale_param { filler { value: 0 } }")}) {
    const NetFiles net{input("x", {1, 2, 1, 1}) + missing, other};
    CHECK_THAT(net.error(), mentions("layer 'y': the caffemodel has no weights"));
    CHECK(net.check().errors.size() == 1);
    CHECK_THAT(NetFiles{net.prototxt}.error(), mentions("needs weights"));
  }
  const NetFiles harmless{two_values() + layer("a", "Bias", {"x"}, "bias_param { filler { value: 0 } }") +
                              layer("b", "PReLU", {"a"}, "prelu_param { filler { value: 0 } }"),
                          other};
  CHECK_THAT(NetFiles{harmless.prototxt}.check().warnings.at(0).cause.spell(as_flag),
             mentions("prototxt's fillers: 'a', 'b'"));
  CHECK(results(harmless) == std::vector{1.0F});
  CHECK_THAT(
      harmless.check().warnings.at(0).cause.spell(as_flag) + harmless.check().warnings.at(1).cause.spell(as_flag),
      mentions("prototxt's fillers: 'a', 'b'"));
}

TEST_CASE("shared weights take their owner's filler, even if no output needs the owner") {
  const std::string net = two_values() + product("a", "param { name: 'w' }", "weight_filler { value: 2 }") +
                          product("b", "param { name: 'w' }", "weight_filler { value: 3 }");
  CHECK(results({net, "", {.outputs = {"b"}}}) == std::vector{22.0F});
}

}  // namespace
}  // namespace netc::test
