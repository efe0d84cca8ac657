#include <tinyxml2.h>

#include <csignal>
#include <map>
#include <thread>

#include "apps/small_net.h"
#include "format/netc_file.h"

namespace netc::test {
namespace {

using Statuses = std::map<std::string, std::string>;

constexpr std::string_view kBatch = "netc convert --batch in --output-dir out --report reports/r.json";

Statuses run_batch(const Workspace& here, int status, const std::string& options = "") {
  const Outcome outcome = here.run(fmt::format("{} {}", kBatch, options));
  INFO(outcome.err);
  CHECK(outcome.status == status);
  const Json report = Json::parse(here.read("reports/r.json"));
  Statuses statuses;
  for (const Json& model : report["models"]) {
    statuses[model["source"]] = model["status"];
    CHECK(model["error"].is_string() == (model["status"] == "failed"));
    if (!model["output"].is_null()) CHECK(exists(here / model["output"].get<std::string>()));
  }
  return statuses;
}

TEST_CASE("a batch pairs the files, keeps the folders and goes on past a bad model") {
  const Workspace here;
  write_small_net(here, "in/a", 2);
  write_small_net(here, "in/b", 3);
  here.write("in/no_weights.prototxt", kSmallNet);
  here.write("in/deep/er/deploy.prototxt.TXT", kSmallNet);
  here.write("in/deep/er/iter_9.CAFFEMODEL", small_weights(4));
  here.write("in/deep/solver.prototxt", "net: \"train.prototxt\"\nbase_lr: 0.01\nmax_iter: 10\n");
  here.write("in/deep/labels.prototxt", "item { name: \"cat\" label: 1 }");
  here.write("in/deep/page.prototxt", "<html></html>");
  here.write("in/deep/torch.pt", "PK\3\4");
  here.write("in/.git/hidden.prototxt", "");
  here.succeed("ln -s .. in/deep/circle");
  CHECK(run_batch(here, 1, "--jobs 3") == Statuses{{"in/a.prototxt", "converted"},
                                                   {"in/b.prototxt", "converted"},
                                                   {"in/no_weights.prototxt", "failed"},
                                                   {"in/deep/er/deploy.prototxt.TXT", "converted"},
                                                   {"in/deep/labels.prototxt", "skipped"},
                                                   {"in/deep/page.prototxt", "failed"},
                                                   {"in/deep/solver.prototxt", "skipped"}});
  CHECK(here.names("out") == Names{"a.netc", "b.netc", "deep/er/deploy.netc"});
  here.write("x.bin", raw_floats({1, 1}));
  CHECK(output_of(here, "out/b.netc x.bin") == std::vector<float>{3, 3, 0});
  CHECK(output_of(here, "out/deep/er/deploy.netc x.bin") == std::vector<float>{4, 4, 0});
}

TEST_CASE("a result is up to date by its sources' contents, the options and its own checksum") {
  const Workspace here;
  write_small_net(here, "in/a");
  const auto status = [&](const std::string& options = "") { return run_batch(here, 0, options)["in/a.prototxt"]; };
  CHECK(status() == "converted");
  write_small_net(here, "in/a");
  CHECK(status() == "unchanged");
  here.write("in/a.caffemodel", small_weights(2));
  here.succeed("touch -t 200001010000 in/a.caffemodel");
  CHECK(status() == "converted");
  here.write("out/a.netc", here.read("out/a.netc").substr(0, 100));
  CHECK(status() == "converted");
  for (const char* options : {"--no-fuse", "--input-shape=data=2,2", "--output-blob=sums", "--level=1", ""}) {
    CHECK(status(options) == "converted");
    CHECK(status(options) == "unchanged");
  }
}

TEST_CASE("no two sources share a result, and no caffemodel is lent to a prototxt by a guess") {
  const Workspace here;
  write_small_net(here, "in/twins/a");
  here.write("in/twins/a.pt", kSmallNet);
  write_small_net(here, "in/lent/a");
  here.write("in/lent/b.prototxt", kSmallNet);
  CHECK(run_batch(here, 1) == Statuses{{"in/twins/a.prototxt", "failed"},
                                       {"in/twins/a.pt", "failed"},
                                       {"in/lent/a.prototxt", "converted"},
                                       {"in/lent/b.prototxt", "failed"}});
  CHECK(here.names("out") == Names{"lent/a.netc"});
}

TEST_CASE("a batch with nothing to convert is an error") {
  const Workspace here;
  CHECK_THAT(here.refuse(std::string(kBatch)), mentions("in: cannot list"));
  here.write("in/README.md", "");
  CHECK_THAT(here.refuse(std::string(kBatch)), mentions("no prototxt"));
}

TEST_CASE("the JUnit report has a case for each model, whatever its name") {
  const Workspace here;
  write_small_net(here, "in/good");
  here.write("in/z<&\"\1\xff\uFFFF.prototxt", "layer {");
  run_batch(here, 1, "--junit junit.xml");
  tinyxml2::XMLDocument xml;
  REQUIRE(xml.Parse(here.read("junit.xml").c_str()) == tinyxml2::XML_SUCCESS);
  const tinyxml2::XMLElement& suite = *xml.RootElement()->FirstChildElement("testsuite");
  CHECK(suite.IntAttribute("tests") == 2);
  CHECK(suite.IntAttribute("failures") == 1);
  CHECK(suite.FirstChildElement()->NoChildren());
  CHECK(suite.LastChildElement()->Attribute("name") == std::string("in/z<&\"\\x01\uFFFD\uFFFD.prototxt"));
  CHECK(suite.LastChildElement()->FirstChildElement("failure") != nullptr);
}

TEST_CASE("a batch that is killed leaves only whole models, and the next run finishes it") {
  const Workspace here;
  Names results;
  for (int i = 0; i < 12; ++i) {
    here.write(fmt::format("in/{:02}.prototxt", i), R"(input: "x" input_shape { dim: 1 dim: 500 }
      layer { name: "fc" type: "InnerProduct" bottom: "x" top: "fc" inner_product_param { num_output: 500 } })");
    results.insert(fmt::format("{:02}.netc", i));
  }
  here.write("out/.netc-0badf00d.tmp", "left by an earlier run");
  const pid_t batch = here.start(fmt::format("exec {} --random-weights", kBatch));
  for (int i = 0; i < 100'000 && !exists(here / "out/01.netc"); ++i) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  kill(batch, SIGKILL);
  here.finish(batch);
  for (const std::string& name : here.names("out")) {
    if (results.contains(name)) CHECK_NOTHROW(load_netc(here / ("out/" + name)));
  }
  CHECK(run_batch(here, 0, "--random-weights")["in/01.prototxt"] == "unchanged");
  CHECK(here.names("out") == results);
}

}  // namespace
}  // namespace netc::test
