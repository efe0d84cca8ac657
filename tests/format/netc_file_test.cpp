#include "format/netc_file.h"

#include <cstdint>

#include "format/envelope.h"
#include "json/json.h"
#include "passes/fuse.h"
#include "reference/evaluate.h"
#include "support/catch.h"
#include "support/graph_builder.h"
#include "support/random_graph.h"
#include "support/scratch_folder.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

std::string saved(const Graph& graph, const Provenance& provenance = {}) {
  const ScratchFolder folder;
  save_netc(folder / "net.netc", {graph, provenance});
  return contents_of(folder / "net.netc");
}

Graph conv_relu() {
  GraphBuilder net;
  net.output(net.relu(net.conv(net.input({1, 2, 4, 4}))));
  return net.graph;
}

// The same file with a right checksum, as another release might have written it.
std::string with_header_text(const std::string& file, std::string_view from, std::string_view to) {
  const stored::Contents contents = stored::unseal(file);
  std::string header(contents.header);
  header.replace(header.rfind(from), from.size(), to);
  return stored::seal(header, {contents.weights}).append(contents.weights);
}

TEST_CASE("random graphs come back from a file as they were, and give the same file again") {
  const Provenance provenance = {"netc 1.2.3", {{"a.prototxt", 1}, {"\xff.caffemodel", ~0ULL}}, {"--no-fuse"}, true};
  for (std::uint32_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    Graph graph = random_graph(seed);
    if (seed % 2 == 0) fuse(graph);
    const std::string file = saved(graph, provenance);
    const StoredModel loaded = parse_netc(file, nullptr);
    CHECK(loaded.provenance == provenance);
    CHECK(nodes_json(loaded.graph) == nodes_json(graph));
    CHECK((saved(loaded.graph, provenance) == file));
    const std::vector<Tensor> inputs = random_inputs(graph, seed);
    check_close(reference::run(loaded.graph, inputs), reference::run(graph, inputs), 0);
  }
}

TEST_CASE("a file keeps the source layers, their names' bytes and the weights' origins") {
  Graph graph = conv_relu();
  graph.layers[0] = {std::string("a\xff\0b", 4), "Convolution", 12, {"data"}, {"x", "y"}, R"({"group":1})"};
  const ValueId bias = graph.nodes[0].inputs[kBiasInput];
  graph.values[bias].origin = WeightOrigin{0, 1};
  const std::string file = saved(graph);
  const Graph loaded = parse_netc(file, nullptr).graph;
  CHECK(loaded.layers[0].name == graph.layers[0].name);
  CHECK(source_layers_json(loaded) == source_layers_json(graph));
  CHECK(loaded.values[bias].origin.value().index == 1);
  CHECK_FALSE(loaded.values[graph.nodes[0].inputs[kWeightsInput]].origin.has_value());
}

TEST_CASE("weights are aligned views of the file, and outlive its name") {
  GraphBuilder net;
  net.output(net.weights({3}));
  net.output(net.weights({700'001}));  // Spans several blocks of the checksum.
  const std::string file = saved(net.graph);
  const auto* last = reinterpret_cast<const char*>(parse_netc(file, nullptr).graph.constant(1)->data());
  CHECK(file.size() - (last - file.data()) == round_up(700'001 * sizeof(float), 64));

  const Graph loaded = load_netc(ScratchFolder().write("net.netc", file)).graph;
  CHECK(reinterpret_cast<std::uintptr_t>(loaded.constant(1)->data()) % 64 == 0);
  check_close(*loaded.constant(1), *net.graph.constant(1), 0);

  std::string damaged = file;
  damaged[GENERATE(1'000'000, 2'000'000, 2'800'000)] ^= 1;
  CHECK_THAT(error_of([&] { parse_netc(damaged, nullptr); }), mentions("checksum"));
}

TEST_CASE("a file with any byte changed, or cut off anywhere, is refused") {
  const std::string file = saved(conv_relu());
  for (std::size_t at = 0; at < file.size(); ++at) {
    CAPTURE(at);
    std::string damaged = file;
    damaged[at] ^= 0x10;
    CHECK_THROWS_AS(parse_netc(damaged, nullptr), Error);
    CHECK_THAT(error_of([&] { parse_netc(file.substr(0, at), nullptr); }),
               mentions(at < 8 ? "not a .netc" : "cut off"));
  }
  CHECK_THAT(error_of([&] { parse_netc(file + "x", nullptr); }), mentions("damaged"));
}

TEST_CASE("a file from a later release is refused with what is new in it") {
  std::string file = saved(conv_relu());
  const auto cause = [](const std::string& bytes) { return error_of([&] { parse_netc(bytes, nullptr); }); };
  CHECK_THAT(cause(with_header_text(file, "Conv", "Warp")), mentions("operator 'Warp'") && mentions("upgrade"));
  CHECK_THAT(cause(with_header_text(file, "groups", "layout")), mentions("attribute 'layout'"));
  CHECK_THAT(cause(with_header_text(file, "relu", "zelu")), mentions("'zelu'"));
  file[16] = 5;
  CHECK_THAT(cause(file), mentions("version is 5"));
}

TEST_CASE("a right checksum does not excuse a malformed graph") {
  Graph graph = conv_relu();
  const ScratchFolder folder;
  SECTION("an unknown value") { graph.nodes[1].inputs[0] = 99; }
  SECTION("a wrong attribute") { std::get<op::Conv>(graph.nodes[0].op).strides = {0, 0}; }
  SECTION("a constant that is larger than the weights") { graph.values[1].shape = {2, 2, 300, 3}; }
  save_netc(folder / "net.netc", {graph});
  CHECK_THAT(error_of([&] { load_netc(folder / "net.netc"); }), mentions("net.netc: "));
}

// Never write this file again: it stands for those that users hold. It has every operator of the first release, and
// each of its outputs is followed by a constant with the values that the first release gave.
TEST_CASE("a version 1 file still opens, and gives the results that it gave") {
  const StoredModel model = load_netc(project_file("tests/format/version_1.netc"));
  CHECK(model.provenance == Provenance{"netc 0.1.0", {{"seeds", 0x0123456789ABCDEF}}, {"--random-weights"}, true});
  CHECK(model.graph.layers[1].type == "Convolution");
  const std::vector<Tensor> outputs = reference::run(model.graph, std::vector{ramp({1, 2, 6, 6})});
  REQUIRE(outputs.size() == 48);
  for (std::size_t i = 0; i < outputs.size(); i += 2) {
    INFO(model.graph.outputs[i].name);
    check_close(outputs[i], outputs[i + 1]);
  }
}

// Never write this one again either. It has each operator and attribute that version 4 added, and each of its
// outputs is followed by what ONNX Runtime gave.
TEST_CASE("a version 4 file still opens, and gives the results that it gave") {
  const StoredModel model = load_netc(project_file("tests/format/version_4.netc"));
  CHECK(model.graph.inputs[0].fixed_axes == Shape{1});
  CHECK(std::ranges::count(model.graph.outputs, ElementType::kInt64, &Port::type) == 4);
  const std::vector<Tensor> outputs = reference::run(model.graph, std::vector{ramp({1, 2, 6, 7})});
  REQUIRE(outputs.size() == 42);
  for (std::size_t i = 0; i < outputs.size(); i += 2) {
    INFO(model.graph.outputs[i].name);
    check_close(outputs[i], outputs[i + 1]);
  }
}

TEST_CASE("only a net that needs something of version 4 has it") {
  Graph graph = conv_relu();
  CHECK(saved(graph)[16] == 1);
  CHECK_THAT(saved(graph), !mentions("end_pads"));
  SECTION("an attribute") {
    std::get<op::Conv>(graph.nodes[0].op).end_pads = std::get<op::Conv>(graph.nodes[0].op).pads;
  }
  SECTION("a function") { std::get<op::Elementwise>(graph.nodes[1].op).steps[0].function = Function::kGelu; }
  SECTION("an operator") { graph.nodes[1].op = op::Standardize{}; }
  SECTION("a fixed axis") { graph.inputs[0].fixed_axes = {1}; }
  CHECK(saved(graph)[16] == 4);
}

TEST_CASE("a letterbox needs version 4") {
  const auto version = [](ResizeMode resize) { return netc_bytes({conv_relu(), {}, {{.resize = resize}}})[16]; };
  CHECK(version(ResizeMode::kCrop) == 2);
  CHECK(version(ResizeMode::kLetterbox) == 4);
}

TEST_CASE("a save that fails leaves the earlier file") {
  const ScratchFolder folder;
  const auto path = folder.write("net.netc", "earlier");
  Graph graph = conv_relu();
  graph.values[1].constant = Tensor::shape_only(graph.shape(1));
  CHECK_THAT(error_of([&] { save_netc(path, {graph}); }), mentions("without weights"));
  CHECK(contents_of(path) == "earlier");
}

TEST_CASE("a source is known by its name and contents, wherever it lies") {
  const ScratchFolder folder;
  const SourceFile source = describe_source(folder.write("a/net.prototxt", "one"));
  CHECK(source.name == "net.prototxt");
  CHECK(source == describe_source(folder.write("b/net.prototxt", "one")));
  CHECK(source != describe_source(folder.write("c/net.prototxt", "two")));
}

}  // namespace
}  // namespace netc::test
