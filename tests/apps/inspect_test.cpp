#include <tinyxml2.h>

#include "apps/small_net.h"
#include "caffe/nets.h"
#include "image/picture_file.h"

namespace netc::test {
namespace {

std::string digits() { return fmt::format("'{}'", project_file("models/digits.prototxt").native()); }

// Its names would be markup in SVG, escapes in Graphviz, and a formula in a spreadsheet.
std::string awkward_net() {
  return input("data", {1, 2}) + R"(layer { name: "\"><b>&lt;\\N\377" type: "Softmax" bottom: "data" top: "x" }
                                    layer { name: "=1+1" type: "Softmax" bottom: "x" top: "y" })";
}

TEST_CASE("info gives each layer's shape, cost and fate, from Caffe's files and from a converted one") {
  const Workspace here;
  Json info = here.succeed("netc info --json " + digits()).json();
  CHECK(info["layers"][1] == Json::parse(R"({"name": "conv1", "type": "Convolution", "shapes": [[1, 16, 8, 8]],
      "parameters": 144, "multiply_adds": 9216, "fused_into": null, "dropped": false})"));
  CHECK(info["layers"][2]["fused_into"] == "conv1");
  CHECK(info["layers"][2]["parameters"] == 2 * 16 + 1);
  CHECK(info["parameters"] == 144 + 33 + 32 + 4608 + 65 + 64 + 5130);
  CHECK(info["multiply_adds"] == 9216 + 294'912 + 5120);
  CHECK(info["operations"] == 5);
  CHECK(info["weight_bytes"] == 4 * (144 + 16 + 4608 + 32 + 5130));
  CHECK(info["value_bytes"] == 4 * 64 * (1 + 16 + 32));

  here.succeed("netc convert --scale=2 " + digits());
  Json stored = here.succeed("netc info --json digits.netc --input-shape data=2,1,8,8").json();
  CHECK(stored["multiply_adds"] == 2 * info["multiply_adds"].get<Index>());
  CHECK(stored["layers"][2]["shapes"][0] == Shape{2, 16, 8, 8});
  CHECK(stored["origin"]["sources"][1]["name"] == "digits.caffemodel");
  CHECK_THAT(here.succeed("netc info digits.netc").out, mentions("with --scale=2") &&
                                                            mentions("gray, mean 0, scale 2") && mentions("309,248") &&
                                                            mentions("into conv2"));
}

TEST_CASE("info follows shapes through layers that do nothing, and gives none for those that are not needed") {
  const Workspace here;
  here.write("net.prototxt", input("data", {1, 6}) +
                                 layer("a", "Slice", {"data"}, "top: 'b' slice_param { slice_point: 2 }") +
                                 layer("kept", "Dropout", {"b"}) + layer("spare", "Flatten", {"a"}));
  Json layers = here.succeed("netc info --json net.prototxt --output-blob=kept").json()["layers"];
  CHECK(layers[1]["shapes"] == std::vector<Shape>{{1, 2}, {1, 4}});
  CHECK(layers[2]["shapes"] == std::vector<Shape>{{1, 4}});
  CHECK(layers[2]["dropped"] == true);
  CHECK(layers[3]["shapes"].empty());
}

TEST_CASE("draw shows the layers or what runs, with their times if it has a profile") {
  const Workspace here;
  write_small_net(here);
  CHECK_THAT(here.succeed("netc draw model.prototxt -o -").out,
             mentions("in0 -> layer0") && mentions("layer0 -> layer1") && mentions("layer1 -> out0"));
  here.write("times.json", R"({"layers": [{"name": "fc", "ms": 1.5}]})");
  CHECK_THAT(here.succeed("netc draw model.prototxt --fused --profile=times.json -o -").out,
             mentions(R"(fc\nInnerProduct\n+ relu\n1x3\n1.5 ms, 100.0%)") && mentions("layer0 -> out0") &&
                 !mentions("layer1"));
  here.succeed("netrun model.prototxt --trace=trace.json && netc draw model.prototxt --profile=trace.json -o net.PNG");
  CHECK(read_picture(here / "net.PNG").size.height > 100);

  here.write("other.json", R"({"layers": [{"name": "other", "ms": 1}]})");
  CHECK_THAT(here.refuse("netc draw model.prototxt --profile=other.json"), mentions("no layer of this net"));
  CHECK_THAT(here.refuse("netc draw model.prototxt --profile=model.prototxt"), mentions("no profile"));
  CHECK_THAT(here.refuse("PATH=" NETC_PROGRAMS " netc draw model.prototxt"), mentions("install the graphviz"));
  here.refuse("netc draw model.prototxt -o net.doc", 2);
}

TEST_CASE("names stay text in a drawing and in a table") {
  const Workspace here;
  here.write("net.prototxt", awkward_net());
  here.succeed("netc draw net.prototxt && netrun net.prototxt --profile-csv=times.csv");
  tinyxml2::XMLDocument drawing;
  CHECK(drawing.Parse(here.read("net.svg").c_str()) == tinyxml2::XML_SUCCESS);
  CHECK_THAT(here.read("net.svg"), mentions("&quot;&gt;&lt;b&gt;&amp;lt;\\N\xEF\xBF\xBD<"));
  CHECK_THAT(here.read("times.csv"),
             mentions("\n\"\"\"><b>&lt;\\N\xEF\xBF\xBD\",\"Softmax\",") && mentions("\n\"'=1+1\","));
}

TEST_CASE("a drawing cuts a long name between letters, and has none that XML forbids") {
  const Workspace here;
  std::string name = "x";
  for (int i = 0; i < 59; ++i) name += "\u00E9";
  here.write("net.prototxt", input("\uFFFE\uFFFF", {1, 2}) + layer(name + "\u00E9", "Softmax", {"\uFFFE\uFFFF"}));
  CHECK_THAT(here.succeed("netc draw net.prototxt -o -").out, mentions(name + "...") && mentions("\"\uFFFD\uFFFD\\n"));
}

TEST_CASE("a profile can be sorted, sums by type, and makes a trace whose slices nest") {
  const Workspace here;
  Json report = here.succeed("netrun --sort=time --json --trace=trace.json " + digits()).json();
  CHECK(std::ranges::is_sorted(report["layers"].get<std::vector<Json>>(), std::greater<>(),
                               [](const Json& row) -> double { return row["ms"]; }));
  std::map<std::string, double> ms;
  for (const Json& row : report["layers"]) ms[row["type"]] += row["ms"].get<double>();
  CHECK(report["types"].size() == ms.size());
  for (const Json& sum : report["types"]) CHECK(sum["ms"] == ms[sum["type"]]);

  std::vector<std::string> order;
  double end = 0;
  const Json trace = Json::parse(here.read("trace.json"));
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] != "X") continue;
    const double start = event["ts"];
    if (event["cat"] == "layer") {
      CHECK(std::abs(start - end) < 1e-6);
      order.push_back(event["name"]);
      end = start + event["dur"].get<double>();
    }
    CHECK(start + event["dur"].get<double>() < end + 1e-6);
  }
  std::erase(order, "(copy)");
  CHECK(order == std::vector<std::string>{"conv1", "conv2", "pool", "fc", "prob"});
}

TEST_CASE("the option -q leaves only errors, -v adds details, and a pipe gets no colour") {
  const Workspace here;
  write_small_net(here);
  CHECK(here.succeed("netrun -q model.prototxt --repeat=1").err.empty());
  CHECK(here.succeed("netc convert -q model.prototxt").err.empty());
  const Outcome verbose = here.succeed("netrun -v model.prototxt --repeat=1");
  CHECK_THAT(verbose.err, mentions("running on cpu"));
  CHECK_THAT(verbose.out + here.refuse("netrun -q missing.netc"), mentions("error: ") && !mentions("\x1b"));
}

TEST_CASE("bash completes commands, options and choices") {
  const Workspace here;
  here.succeed("netc --completion=bash >scripts && netrun --completion=bash >>scripts");
  here.write("complete", R"(. ./scripts; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _$1; echo "${COMPREPLY[@]}")");
  const auto offered = [&](const std::string& words) { return here.succeed("bash complete " + words).out; };
  CHECK(offered("netc dr") == "draw\n");
  CHECK(offered("netc draw --ac") == "--across\n");
  CHECK(offered("netc check --ac") == "\n");
  CHECK(offered("netrun model.netc --resize = c") == "crop\n");
  CHECK(offered("netrun --color ''") == "bgr rgb gray\n");
  CHECK(offered("netrun mod") == "\n");
}

}  // namespace
}  // namespace netc::test
