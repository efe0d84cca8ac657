#include "json/json.h"

#include <nlohmann/json.hpp>

#include "passes/fuse.h"
#include "support/catch.h"
#include "support/graph_builder.h"

namespace netc::test {
namespace {

using Json = nlohmann::json;

Graph conv_scale_relu() {
  GraphBuilder net;
  net.output(net.relu(net.scale(net.conv(net.input({1, 2, 4, 4}))), 0.1F));
  net.graph.name = "tiny";
  net.graph.layers[0] = {"conv", "Convolution", 3, {"in0"}, {"x"}, R"({"convolution_param":{"num_output":2}})"};
  return net.graph;
}

TEST_CASE("plain JSON lists the user's layers with their parameters") {
  const Json json = Json::parse(source_layers_json(conv_scale_relu()));
  CHECK(json["name"] == "tiny");
  CHECK(json["inputs"] == Json::parse(R"([{"name": "in0", "shape": [1, 2, 4, 4]}])"));
  CHECK(json["outputs"] == Json::parse(R"([{"name": "out0", "shape": [1, 2, 4, 4]}])"));
  CHECK(json["layers"].size() == 3);
  CHECK(json["layers"][0] == Json::parse(R"({"name": "conv", "type": "Convolution", "inputs": ["in0"], "outputs": ["x"],
      "line": 3, "parameters": {"convolution_param": {"num_output": 2}}})"));
}

TEST_CASE("fused JSON lists what runs, and the layers that it stands for") {
  Graph graph = conv_scale_relu();
  fuse(graph);
  const Json layers = Json::parse(nodes_json(graph))["layers"];
  REQUIRE(layers.size() == 1);
  CHECK(layers[0]["name"] == "conv");
  CHECK(layers[0]["type"] == "Conv");
  CHECK(layers[0]["inputs"] == Json::parse(R"(["in0", "%1", "%2"])"));
  CHECK(layers[0]["outputs"] == Json::parse(R"(["out0"])"));
  CHECK(layers[0]["source_layers"] == Json::parse(R"(["conv", "Elementwise1", "Elementwise2"])"));
  CHECK(layers[0]["parameters"]["epilogue"][0]["function"] == "relu");
  CHECK(layers[0]["parameters"]["epilogue"][0]["alpha"] == 0.1);
  CHECK(layers[0]["multiply_adds"] == 2 * 2 * 9 * 16);
}

TEST_CASE("any name stays text in JSON") {
  Graph graph = conv_scale_relu();
  graph.layers[0].name = "\"卷积\"\n\xff";
  graph.inputs[0].name = "%1";
  CHECK(Json::parse(source_layers_json(graph))["layers"][0]["name"] == "\"卷积\"\n\uFFFD");
  CHECK(Json::parse(nodes_json(graph))["layers"][0]["inputs"] == Json::parse(R"(["%1", "%1_", "%2"])"));
}

TEST_CASE("stored parameters that are no JSON object are refused by layer") {
  Graph graph = conv_scale_relu();
  graph.layers[0].parameters =
      GENERATE(as<std::string>(), "{", "1", "{\"a\":" + std::string(100'000, '[') + std::string(100'000, ']') + "}");
  CHECK_THAT(error_of([&] { source_layers_json(graph); }), mentions("layer 'conv'"));
}

}  // namespace
}  // namespace netc::test
