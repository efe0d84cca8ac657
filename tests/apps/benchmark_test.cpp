#include <fmt/format.h>
#include <tinyxml2.h>

#include "apps/small_net.h"

namespace netc::test {
namespace {

// The convolution takes 2 * 8 * 8 * 32 * 16 * 9 multiply-adds.
constexpr std::string_view kChainOfLayers = R"([DNNMark]
run_mode=composed
[Convolution]
name=conv
n=2
c=16
h=8
w=8
kernel_size=3
pad=1
{}
[Activation]
name==<re"lu>&
previous_layer=conv
[Pooling]
name=pool
previous_layer==<re"lu>&
[FullyConnected]
name=fc
previous_layer=pool
num_output=10
)";
constexpr double kConvolutionOperations = 2.0 * 2 * 8 * 8 * 32 * 16 * 9;

void write_chain(const Workspace& here, std::string_view keys = {}) {
  here.write("net.dnnmark", fmt::format(kChainOfLayers, keys));
}

double operations_of(const Json& pass) { return 1e6 * pass["gflops"].get<double>() * pass["ms"].get<double>(); }

bool is_about(double got, double expected) { return std::abs(got - expected) <= 1e-6 * expected; }

TEST_CASE("each layer is timed alone in both directions, with its work and its share of the peak", "[benchmark]") {
  const Workspace here;
  write_chain(here);
  const std::string device = GENERATE("cpu", "reference", "opencl");
  const Json report =
      here.succeed("netrun net.dnnmark --standalone --backward --repeat=2 --json --device=" + device).json();
  const Json& layers = report["layers"];
  REQUIRE(layers.size() == 4);
  double ms = 0;
  for (const Json& layer : layers) {
    for (const Json& pass : {layer["forward"], layer["backward"]}) {
      INFO(layer);
      CHECK(pass["ms"] > 0);
      CHECK(pass["fused"].empty());
      CHECK(pass["peak_share"].get<double>() >= 0.999e-6 * pass["operations"].get<double>() / pass["ms"].get<double>() /
                                                    report["peak"]["gflops"].get<double>());
      ms += pass["ms"].get<double>();
    }
  }
  CHECK(is_about(report["forward_ms"].get<double>() + report["backward_ms"].get<double>(), ms));
  CHECK(is_about(operations_of(layers[0]["forward"]), kConvolutionOperations));
  CHECK(operations_of(layers[0]["backward"]) > 1.99 * kConvolutionOperations);
  CHECK(layers[1]["forward"]["bytes"] == 2 * 4 * (2 * 32 * 8 * 8));
  CHECK(layers[2]["shape"] == Json{2, 32, 4, 4});
}

TEST_CASE("DNNMark's choices of algorithm are applied, or reported", "[benchmark]") {
  const Workspace here;
  const auto time_with = [&](std::string_view keys) {
    write_chain(here, keys);
    return here.succeed("netrun net.dnnmark --layer=conv --backward --repeat=1 --json");
  };
  const Json chosen = time_with("algo=winograd\nalgod=0").json()["layers"];
  REQUIRE(chosen.size() == 1);
  CHECK_THAT(chosen[0]["forward"]["kernel"].get<std::string>(), mentions("winograd"));
  CHECK(chosen[0]["forward"]["operations"] <= kConvolutionOperations / 2);
  CHECK_THAT(chosen[0]["backward"]["kernel"].get<std::string>(), !mentions("winograd F"));
  CHECK_THAT(here.succeed("netrun net.dnnmark").err,
             mentions("algo=winograd is not applied without --standalone: 'conv'"));

  const Outcome other = time_with("algo=fft\npropagation=false");
  CHECK_THAT(other.err, mentions("algo=fft is not applied"));
  CHECK(operations_of(other.json()["layers"][0]["backward"]) < 1.01 * kConvolutionOperations);
  CHECK_THAT(time_with("algo=winograd\nkernel_size=1").err, mentions("no such kernel for the layer's sizes"));
}

TEST_CASE("a benchmark comes as a table, as CSV and as a chart, in which names stay text", "[benchmark]") {
  const Workspace here;
  write_chain(here);
  CHECK_THAT(here.succeed("netrun net.dnnmark --backward --roofline=chart.svg --profile-csv=t.csv --sort=name").out,
             mentions("GB/s") && mentions("of peak") && mentions("measured peaks"));
  const std::string csv = here.read("t.csv");
  CHECK(csv.starts_with(
      "name,type,pass,ms,gflops,gbps,peak_share,bound,shape,kernel\n\"'=<re\"\"lu>&\",\"Activation\",forward,"));
  CHECK(std::ranges::count(csv, '\n') == 9);
  tinyxml2::XMLDocument chart;
  REQUIRE(chart.Parse(here.read("chart.svg").c_str()) == tinyxml2::XML_SUCCESS);
  std::string titles;
  for (auto* mark = chart.RootElement()->FirstChildElement("circle"); mark; mark = mark->NextSiblingElement("circle"))
    titles += std::string(mark->FirstChildElement("title")->GetText()) + '\n';
  CHECK(std::ranges::count(titles, '\n') == 8);
  CHECK_THAT(titles, mentions("=<re\"lu>& backward"));
}

TEST_CASE("a whole net is timed backward, without its input's gradient unless DNNMark asks for that", "[benchmark]") {
  const Workspace here;
  write_chain(here);
  const Json report = here.succeed("netrun net.dnnmark --backward --json").json();
  CHECK(report["backward_ms"] > 0);
  CHECK(is_about(report["forward_ms"].get<double>() + report["backward_ms"].get<double>(),
                 report["latency_ms"]["median"]));
  CHECK(is_about(operations_of(report["layers"][0]["backward"]), 2 * kConvolutionOperations));

  write_small_net(here);
  const Json small =
      here.succeed("netc convert model.prototxt --no-fuse >/dev/null && netrun model.netc --backward --json").json();
  CHECK(is_about(operations_of(small["layers"][0]["backward"]), 2 * 2 * 3));
}

TEST_CASE("a layer without a gradient runs only forward, unless it was asked for", "[benchmark]") {
  const Workspace here;
  here.write("net.prototxt",
             std::string(kSmallNet) + "layer { name: 'best' type: 'ArgMax' bottom: 'out' top: 'best' }");
  const Outcome all = here.succeed("netrun net.prototxt --random-weights --standalone --backward --json");
  CHECK(all.json()["layers"][2]["backward"].is_null());
  CHECK_THAT(all.err, mentions("no gradient, and run only forward: 'best'"));
  CHECK_THAT(here.refuse("netrun net.prototxt --random-weights --layer=best --backward"), mentions("layer 'best'"));
}

TEST_CASE("a benchmark refuses what it cannot do", "[benchmark]") {
  const Workspace here;
  write_chain(here);
  CHECK_THAT(here.refuse("netrun net.dnnmark --layer=pol"), mentions("did you mean 'pool'"));
  CHECK_THAT(here.refuse("netrun net.dnnmark --standalone --output-dir=out", 2), mentions("--output-dir"));
  CHECK_THAT(here.refuse("netrun net.dnnmark --roofline=chart.png", 2), mentions(".svg"));
  CHECK_THAT(here.refuse("netc tojson net.dnnmark -o net.dnnmark"), mentions("overwrite"));
  here.succeed("netc convert net.dnnmark");
  CHECK_THAT(here.refuse("netrun net.netc --standalone"), mentions("it is fused"));
  here.write("headless.dnnmark", "[Bypass]\n");
  CHECK_THAT(here.refuse("netrun headless.dnnmark"), mentions("does not start with the section [DNNMark]"));
}

}  // namespace
}  // namespace netc::test
