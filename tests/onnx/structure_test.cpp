
#include "caffe/nets.h"
#include "onnx/export.h"
#include "onnx/names.h"
#include "passes/fuse.h"

namespace netc::test {
namespace {

using Lines = std::vector<std::string>;

Graph fused(const std::string& prototxt) {
  Graph graph = NetFiles{.prototxt = prototxt, .options = {.random_weights = true}}.import().graph;
  fuse(graph);
  return graph;
}

// "name Op" for each node.
Lines nodes_of(const Graph& graph, const OnnxOptions& options = {}) {
  const onnx::Export exported(graph, options);
  const onnx::Names names = assign_names(exported.network());
  Lines lines;
  for (const onnx::Call& node : exported.network().body.calls)
    lines.push_back(fmt::format("{} {}", names.nodes[node.outputs[0]], node.op));
  return lines;
}

// Such as "data batch 3 ? ?", for each input and then each output.
Lines ports_of(const std::string& prototxt, const OnnxOptions& options = {}) {
  const onnx::Export exported(fused(prototxt), options);
  Lines lines;
  for (const auto* ports : {&exported.network().inputs, &exported.network().outputs}) {
    for (const onnx::Signature& port : *ports) {
      std::string& line = lines.emplace_back(port.name);
      for (const auto& [size, name] : port.dimensions)
        line += " " + (size ? std::to_string(*size) : name.empty() ? "?" : name);
    }
  }
  return lines;
}

std::string convolution(std::string_view name, const std::string& bottom, int stride = 1) {
  return layer(name, "Convolution", {bottom},
               fmt::format("convolution_param {{ num_output: 4 kernel_size: 3 pad: 1 stride: {} }}", stride));
}

std::string normalized(const std::string& blob) {
  return in_place(blob + "/bn", "BatchNorm", blob) +
         in_place(blob + "/scale", "Scale", blob, "scale_param { bias_term: true }");
}

const std::string classifier = layer("fc", "InnerProduct", {"pool"}, "inner_product_param { num_output: 5 }");

TEST_CASE("The ONNX graph has one node for each layer that is left, under that layer's name") {
  const Graph graph = fused(input("data", {1, 4, 8, 8}) + convolution("conv", "data") + normalized("conv") +
                            layer("sum", "Eltwise", {"data", "conv"}) + in_place("relu", "ReLU", "sum") +
                            layer("pool", "Pooling", {"sum"}, "pooling_param { kernel_size: 3 stride: 2 }") +
                            normalized("pool") + in_place("relu2", "ReLU", "pool") + classifier);
  CHECK(nodes_of(graph) == Lines{"conv Conv", "sum Add", "relu Relu", "pool MaxPool", "pool/bn BatchNormalization",
                                 "relu2 Relu", "fc/Flatten Flatten", "fc Gemm"});
}

TEST_CASE("Priors are constants unless their size is free, and reshapes in a row become one") {
  const Graph graph = fused(input("data", {1, 3, 8, 8}) + convolution("map", "data", 2) +
                            layer("priors", "PriorBox", {"map", "data"}, "prior_box_param { min_size: 3 }") +
                            layer("flat", "Flatten", {"map"}) +
                            layer("pairs", "Reshape", {"flat"}, "reshape_param { shape { dim: [0, -1, 2] } }"));
  CHECK(nodes_of(graph) == Lines{"map Conv", "pairs Reshape", "priors/Identity Identity"});
  CHECK(nodes_of(graph, {.dynamic = true}).size() > 10);
}

TEST_CASE("An ONNX axis is free just where the net takes another size") {
  const std::string body = input("data", {2, 3, 8, 8}) + convolution("same", "data") + convolution("pool", "data", 2);
  CHECK(ports_of(body) == Lines{"data batch 3 8 8", "same batch 4 8 8", "pool batch 4 4 4"});
  CHECK(ports_of(body, {.dynamic = true}) ==
        Lines{"data batch 3 height width", "same batch 4 height width", "pool batch 4 ? ?"});

  CHECK(ports_of(body + classifier, {.dynamic = true}).front() == "data batch 3 8 8");
  CHECK_THAT(onnx::Export(fused(body + classifier), {.dynamic = true}).notes().at(0),
             mentions("cannot free the height of 'data': layer 'fc'"));
  CHECK(ports_of(body + layer("rows", "Reshape", {"pool"}, "reshape_param { shape { dim: [2, 64] } }")).front() ==
        "data 2 3 8 8");

  // The two terms share a batch. There are as many gains, but they go with the channels.
  CHECK(ports_of(input("a", {3, 3}) + input("b", {3, 3}) + input("gains", {3}) + input("other", {5}) +
                 layer("sum", "Eltwise", {"a", "b"}) + layer("y", "Scale", {"sum", "gains"})) ==
        Lines{"a batch2 3", "b batch2 3", "gains 3", "other batch", "other batch", "y batch2 3"});
}

TEST_CASE("ONNX names are unique and valid text, whatever the layers are called") {
  const Graph graph = fused(input("data", {1, 2}) + "layer { name: 'x\\xff' type: 'Softmax' bottom: 'data' top: 'a' }" +
                            "layer { name: 'x\\xfe' type: 'Softmax' bottom: 'a' top: 'b' }" +
                            "layer { name: '' type: 'Softmax' bottom: 'b' top: 'c' }");
  CHECK(nodes_of(graph) == Lines{"x\uFFFD Softmax", "x\uFFFD_2 Softmax", "unnamed Softmax"});
}

}  // namespace
}  // namespace netc::test
