#include <algorithm>

#include "apps/small_net.h"

namespace netc::test {
namespace {

TEST_CASE("netc check gives every problem with its line and layer, as text or JSON") {
  const Workspace here;
  here.write("net.prototxt", R"(input: "x" input_shape { dim: 1 dim: 2 }
    layer { name: "odd" type: "Frobnicate" bottom: "x" top: "a" }
    layer { name: "lost" type: "ReLU" bottom: "nowhere" top: "b" })");
  const Outcome text = here.run("netc check net.prototxt");
  CHECK(text.status == 1);
  CHECK_THAT(text.out, mentions("net.prototxt:2: layer 'odd'") && mentions("net.prototxt:3: layer 'lost'") &&
                           mentions("2 errors"));
  const Outcome json = here.run("netc check net.prototxt --json");
  CHECK(json.status == 1);
  const Json findings = json.json();
  CHECK(findings["ok"] == false);
  REQUIRE(findings["errors"].size() == 2);
  CHECK(findings["errors"][1]["line"] == 3);
  CHECK(findings["errors"][1]["layer"] == "lost");
  CHECK_THAT(findings["errors"][1]["cause"].get<std::string>(), mentions("nowhere"));
}

TEST_CASE("netc check passes a sound model with or without weights, and fails a damaged one") {
  const Workspace here;
  here.write("model.prototxt", kSmallNet);
  CHECK_THAT(here.succeed("netc check model.prototxt").err, mentions("weights are not checked"));
  write_small_net(here);
  here.succeed("netc check model.prototxt && netc convert model.prototxt");
  CHECK(here.succeed("netc check model.netc --json").json()["layers"].size() == 2);
  for (const std::string name : {"model.netc", "model.caffemodel"}) {
    here.write(name, here.read(name).substr(0, 30));
    const Outcome outcome = here.run(name == "model.netc" ? "netc check model.netc" : "netc check model.prototxt");
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.out, mentions("error: " + name));
  }
}

TEST_CASE("netc layers lists the types as text or JSON") {
  const Workspace here;
  const std::string text = here.succeed("netc layers").out;
  CHECK_THAT(text, mentions("\nConvolution "));
  CHECK(std::ssize(here.succeed("netc layers --json").json()["layers"]) == std::ranges::count(text, '\n') - 1);
}

}  // namespace
}  // namespace netc::test
