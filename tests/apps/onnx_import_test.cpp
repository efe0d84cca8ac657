#include <algorithm>
#include <sstream>

#include "apps/colour_net.h"
#include "apps/workspace.h"
#include "onnx_import/lowering.h"

namespace netc::test {
namespace {

// A field of a protobuf message that is itself a message or a string.
std::string nested_field(char tag, const std::string& payload) {
  std::string bytes{tag};
  std::size_t size = payload.size();
  for (; size > 127; size /= 128) bytes += static_cast<char>(size % 128 + 128);
  return bytes + static_cast<char>(size) + payload;
}

std::string onnx_file(const std::string& graph) {
  return "\x08\x08" + nested_field('\x3A', graph) + nested_field('\x42', "\x10\x0D");
}

TEST_CASE("docs/onnx-import.md lists exactly the supported operators") {
  std::vector<std::string> listed;
  std::istringstream page(contents_of(project_file("docs/onnx-import.md")));
  for (std::string line; std::getline(page, line);) {
    if (!line.starts_with("| `")) continue;
    std::istringstream cell(line.substr(2, line.find(" |") - 2));
    for (std::string name; cell >> name;) listed.push_back(name.substr(1, name.rfind('`') - 1));
  }
  std::ranges::sort(listed);
  CHECK(std::ranges::equal(listed, onnx_import::supported_operators()));
}

TEST_CASE("every command takes an ONNX file") {
  const Workspace here;
  write_colour_net(here);
  here.succeed("netc toonnx colour.prototxt -o exported.onnx");
  const Json expected = here.succeed("netrun colour.prototxt red.png --json").json()["outputs"];
  here.succeed("netc check exported.onnx && netc info exported.onnx && netc tojson exported.onnx --fused");
  here.succeed(
      "netc draw exported.onnx -o net.dot && netc toonnx exported.onnx -o again.onnx && netc convert again.onnx");
  for (const std::string model : {"exported.onnx", "again.netc"})
    CHECK(here.succeed("netrun " + model + " red.png --json --profile --verify").json()["outputs"] == expected);
  CHECK_THAT(here.refuse("netc convert exported.onnx --phase=train"), mentions("does not apply to an ONNX model"));
  CHECK_THAT(here.refuse("netc toonnx exported.onnx"), mentions("would overwrite this file"));
}

TEST_CASE("a batch converts ONNX files, but not another model's export") {
  const Workspace here;
  write_colour_net(here);
  here.succeed("netc toonnx colour.prototxt && cp colour.onnx other.onnx && netc convert --batch . --output-dir out");
  CHECK(here.names("out") == Names{"colour.netc", "other.netc"});
}

TEST_CASE("check and convert name every refused ONNX node at once") {
  const Workspace here;
  std::string graph;
  for (const std::string name : {"first", "second"}) {
    graph += nested_field('\x0A', nested_field('\x12', name) + nested_field('\x22', "QLinearConv"));
    graph += nested_field('\x62', nested_field('\x0A', name));
  }
  here.write("net.onnx", onnx_file(graph));
  const Json errors = here.run("netc check --json net.onnx").json()["errors"];
  REQUIRE(errors.size() == 2);
  CHECK(errors[1]["layer"] == "second");
  CHECK_THAT(here.refuse("netc convert net.onnx"), mentions("quantised operator ('first', 'second')"));
}

TEST_CASE("an ONNX file past a limit is refused") {
  const Workspace here;
  std::string nested;
  for (Index depth = 0; depth <= onnx_import::kMaxNesting; ++depth)
    nested = nested_field('\x0A', nested_field('\x2A', nested_field('\x32', nested)));
  here.write("deep.onnx", onnx_file(nested));
  CHECK_THAT(here.refuse("netc convert deep.onnx"), mentions("nest past the limit of 16"));
  std::string nodes;
  for (Index i = 0; i <= onnx_import::kMaxNodes; ++i) nodes += nested_field('\x0A', "");
  here.write("long.onnx", onnx_file(nodes));
  CHECK_THAT(here.refuse("netc convert long.onnx"), mentions("limit of 100000 nodes"));
}

}  // namespace
}  // namespace netc::test
