#include <sstream>

#include "nets.h"
#include "support/scratch_folder.h"

namespace netc::test {
namespace {

using Places = std::vector<std::pair<int, std::string>>;

Places places(const std::vector<Diagnostic>& problems) {
  Places found;
  for (const Diagnostic& problem : problems) {
    CHECK(problem.remedy.spell(as_flag) != "correct the file");
    found.emplace_back(problem.location.line, problem.location.layer);
  }
  return found;
}

TEST_CASE("checking reports each problem once, by layer and line, and none that only follows from another") {
  const std::string product = "inner_product_param { num_output: 1 bias_term: false }";
  const NetFiles net{input("x", {1, 2}) + input("z", {2, 2}) + layer("odd", "Frobnicate", {"x"}) +
                         layer("after", "ReLU", {"odd"}) + layer("lost", "ReLU", {"nothing"}) +
                         layer("typo", "ReLU", {"x"}, "relu_param { slope: 1 }") +
                         layer("join", "Concat", {"typo", "z"}) + layer("renamed", "InnerProduct", {"after"}, product) +
                         layer("narrow", "InnerProduct", {"x"}, product) +
                         in_place("after", "TanH", "narrow", "param { their_mult: 1 }"),
                     stored_layer("narrow", {ramp({1, 3})}) + stored_layer("renamed_2", {ramp({1, 2})})};
  const Findings findings = net.check();
  CHECK(findings.layers.size() == 10);
  REQUIRE(places(findings.errors) ==
          Places{{3, "odd"}, {5, "lost"}, {6, "typo"}, {7, "join"}, {8, "renamed"}, {9, "narrow"}});
  CHECK_THAT(findings.errors[4].cause.spell(as_flag), mentions("'renamed_2'"));
  CHECK_THAT(findings.errors[4].remedy.spell(as_flag), mentions("--random-weights"));
  REQUIRE(places(findings.warnings) == Places{{0, ""}, {10, "after"}, {10, "after"}});
  CHECK_THAT(findings.warnings[1].cause.spell(as_flag), mentions("duplicate"));
  CHECK_THAT(findings.warnings[2].cause.spell(as_flag), mentions("'their_mult'"));
}

TEST_CASE("checking needs no weights, and only warns of a layer that no output needs") {
  NetFiles net{input("x", {1, 2}) + layer("fc", "InnerProduct", {"x"}, "inner_product_param { num_output: 1 }") +
               layer("odd", "Frobnicate", {"fc"})};
  net.options.outputs = {"fc"};
  const Findings findings = net.check();
  CHECK(findings.errors.empty());
  CHECK(places(findings.warnings) == Places{{3, "odd"}});
}

TEST_CASE("checking goes on past a caffemodel that cannot be read") {
  const Findings findings = NetFiles{input("x", {1}) + layer("odd", "Frobnicate", {"x"}), "<html>"}.check();
  CHECK(places(findings.errors) == Places{{0, ""}, {2, "odd"}});
}

TEST_CASE("docs/layers.md lists exactly the supported layers") {
  std::string expected;
  for (const SupportedLayer& type : supported_layers()) {
    expected += fmt::format("| `{}` | {} | {} |\n", type.type, type.origin, type.remark);
  }
  std::string listed;
  std::istringstream page(contents_of(project_file("docs/layers.md")));
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("| `")) listed += line + '\n';
  }
  CHECK(listed == expected);
}

TEST_CASE("every supported type refuses a layer without its parameters cleanly, or lowers it") {
  for (const SupportedLayer& type : supported_layers()) {
    for (const std::size_t bottoms : {0, 1, 2, 3}) {
      for (const Shape& shape : {Shape{}, Shape{2}, Shape{1, 2, 3, 4}}) {
        INFO(type.type << " with " << bottoms << " of " << to_string(shape));
        const NetFiles net{input("x", shape) +
                           layer("y", type.type, std::vector<std::string>(bottoms, "x"), "their_field: 1")};
        const Findings findings = net.check();
        REQUIRE(findings.errors.size() + findings.warnings.size() > 0);
        for (const Diagnostic& problem : findings.errors) CHECK(problem.location.layer == "y");
      }
    }
  }
}

}  // namespace
}  // namespace netc::test
