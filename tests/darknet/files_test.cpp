#include <fmt/format.h>
#include <fmt/ranges.h>

#include "apps/workspace.h"
#include "darknet/darknet.h"
#include "darknet/darknet_files.h"
#include "support/pictures.h"

namespace netc::test {
namespace {

std::string cfg_of(const std::string& sections) { return cfg_text({1, 3, 4, 4}, sections); }

// It finds one box, over the middle half of its input, whatever that shows.
DarknetFiles steady_detector() {
  std::vector<float> weights{0, 0, 0, 0, 9, -9, 9};
  weights.resize(7 + 7 * 3);
  return {cfg_of("[avgpool] [conv] filters=7 activation=linear [yolo] classes=2 anchors=2,2"), weights_bytes(weights)};
}

TEST_CASE("docs/darknet.md lists exactly the sections and the activations that are supported") {
  const std::string page = contents_of(project_file("docs/darknet.md"));
  std::vector<std::string> sections;
  for (std::size_t row = page.find("\n| `["); row != std::string::npos; row = page.find("\n| `[", row + 1)) {
    const std::string cell = page.substr(row, page.find(" | ", row) - row);
    for (std::size_t at = cell.find('['); at != std::string::npos; at = cell.find('[', at + 1))
      sections.push_back(cell.substr(at + 1, cell.find(']', at) - at - 1));
  }
  std::ranges::sort(sections);
  CHECK(std::ranges::equal(sections, darknet::section_names()));
  std::string prose = page;
  std::ranges::replace(prose, '\n', ' ');
  CHECK_THAT(prose, mentions(fmt::format("The activations are `{}`.", fmt::join(darknet::activation_names(), "`, `"))));
}

TEST_CASE("weights that do not suit the cfg are refused") {
  const std::string cfg = cfg_of("[conv] batch_normalize=1 [conv] filters=2");
  const auto error_with = [&](std::size_t count, float value = 1) {
    return DarknetFiles{cfg, weights_bytes(std::vector<float>(count, value))}.error();
  };
  CHECK_THAT(error_with(8), mentions("net.weights: it is too short") && mentions("before 'conv_1' is whole"));
  CHECK_THAT(error_with(12), mentions("too long for the cfg: it holds 12 values, and the layers take 11"));
  CHECK_THAT(error_with(11, -1), mentions("layer 'bn_0': a variance is negative"));
  CHECK_THAT((DarknetFiles{cfg, std::string(5, '\0')}.error()), mentions("too short for Darknet's weights"));
  CHECK_THAT((DarknetFiles{cfg, "<html>"}.error()), mentions("web page"));
  CHECK_THAT((DarknetFiles{cfg, cfg}.error()), mentions("it is a cfg, not weights"));
  CHECK_THAT(DarknetFiles{cfg}.error(), mentions("--random-weights"));
  DarknetFiles other = steady_detector();
  other.weights += std::string(3 * 4 * sizeof(float), '\0');
  CHECK_THAT(other.error(), mentions("it would suit classes=5 in place of 2"));
}

TEST_CASE("a faulty cfg is refused at its line") {
  const auto [sections, words] = GENERATE(table<std::string, std::string>({
      {"", "it has no layers"},
      {"[conv] filters", "net.cfg:6: 'filters' is neither"},
      {"[conv] filters=many", "net.cfg:6: layer 'conv_0': filters is 'many'"},
      {"[conv] stride=0", "stride is '0'"},
      {"[conv] filters=99999", "past the limit of 65536"},
      {"[conv] size=2147483647", "layer 'conv_0'"},
      {"[conv] groups=2", "2 groups do not divide"},
      {"[conv] xnor=1", "xnor asks for"},
      {"[conv] activation=leky", "is 'leaky'"},
      {"[convolutinal]", "write [convolutional]"},
      {"[lstm]", "net.cfg:5: the section [lstm] is not supported"},
      {"[dropout] [route] layers=1", "it reads layer 1, but is itself layer 1"},
      {"[dropout] [shortcut]", "needs the key 'from'"},
      {"[dropout] [upsample] [route] layers=0,1", "layer 'concat_2': it cannot join"},
      {"[yolo] classes=80 anchors=1,1", "set filters=85"},
      {"[yolo] mask=1 anchors=1,1", "it takes anchor 1"},
      {"[conv] filters=6 [yolo] classes=1 anchors=1,1 [conv]", "reads the head 'yolo_1'"},
      {"[upsample] scale=1,5", "give one, with a decimal point"},
  }));
  CHECK_THAT(DarknetFiles{cfg_of(sections)}.error(), mentions(words));
}

TEST_CASE("a cfg past a limit is refused") {
  std::string sections;
  for (Index i = 0; i < darknet::kMaxSections; ++i) sections += "[empty] ";
  CHECK(std::ssize(DarknetFiles{cfg_of(sections)}.import().graph.layers) == darknet::kMaxSections + 1);
  CHECK_THAT(DarknetFiles{cfg_of(sections + "[empty]")}.error(), mentions("limit of 10000 layers"));
  CHECK_THAT(DarknetFiles{cfg_of("[empty]") + std::string(darknet::kMaxConfigBytes, '\n')}.error(),
             mentions("limit of 4 MB"));
  CHECK_THAT(DarknetFiles{cfg_of(fmt::format("[empty] [route] layers={}", fmt::join(Shape(257), ",")))}.error(),
             mentions("limit of 256 values"));
}

TEST_CASE("a cfg may be saved as editors do, and check names every problem") {
  const DarknetFiles loose{
      "\xEF\xBB\xBF# Mine\r\n\r\n[NET]\r\nWidth = 2 ; pixels\r\nheight=1\r\nchannels=1\r\n"
      "  [Upsample] # Twice\r\nstride = 2.0\r\nscale=\r\n"};
  CHECK(loose.run(ramp({1, 1, 1, 2})).shape() == Shape{1, 1, 2, 4});

  const ModelFiles files =
      DarknetFiles{cfg_of("[max] stirde=2 size=1 size=3 [gru] [conv] [route] layers=0 [conv] xnor=1")}.files();
  const Findings findings = importer_of(files)->check(files, {});
  const auto line_of = [](const Diagnostic& problem) { return problem.location.line; };
  CHECK(map_each(findings.errors, line_of) == std::vector{9, 14});
  CHECK(map_each(findings.warnings, line_of) == std::vector{8, 6});
}

TEST_CASE("every command takes a Darknet detector, whose boxes are in the photo's pixels") {
  const Workspace here;
  here.write("net.cfg", steady_detector().cfg);
  here.write("net.weights", steady_detector().weights);
  here.write("net.names", "cat\ndog\n");
  here.write("photos/wide.jpg", jpeg_file(plain_picture({80, 60}, {1, 2, 3})));
  const auto best_of = [&](const std::string& model) {
    return here.succeed("netrun " + model + " photos/wide.jpg --json").json()["outputs"][0]["detections"].at(0);
  };
  CHECK(best_of("net.cfg net.weights --verify --profile")["box"] == std::vector{20, 15, 60, 45});
  here.succeed("netc convert net.cfg --labels=net.names --resize=letterbox");
  const Json boxed = best_of("net.netc --draw=boxes.png");  // The photo fills the first three of four rows.
  CHECK(boxed["box"] == std::vector{20, 20, 60, 60});
  CHECK(boxed["name"] == "dog");
  CHECK(here.succeed("netrun net.netc photos --results=-").json()["outputs"]["detections"]["detections"][0] == boxed);

  CHECK(here.succeed("netc check --json net.cfg net.weights").json()["ok"] == true);
  CHECK(here.succeed("netc info --json net.cfg").json()["layers"][2]["parameters"] == 28);
  CHECK(here.succeed("netc tojson net.cfg").json()["layers"][3]["parameters"]["anchors"] == std::vector{2, 2});
  CHECK_THAT(here.succeed("netc draw net.cfg -o -").out, mentions("yolo_2"));
  CHECK_THAT(here.refuse("netc info net.weights"), mentions("name its cfg before them"));
  CHECK_THAT(here.refuse("netc info net.weights net.cfg"), mentions("put the cfg net.cfg first"));
  CHECK_THAT(here.refuse("netc info net.cfg --phase=train"), mentions("applies only to Caffe's files"));
  CHECK_THAT(here.refuse("netc info net.cfg --output-blob=conv1"), mentions("the nearest is 'conv_1'"));
}

TEST_CASE("a batch pairs each format's files, and passes over another program's cfg") {
  const Workspace here;
  here.write("in/yolo.cfg", steady_detector().cfg);
  here.write("in/yolo_final.weights", steady_detector().weights);
  here.write("in/setup.cfg", "[metadata]\nname = x\n");
  here.write("in/digits.prototxt", contents_of(project_file("models/digits.prototxt")));
  here.write("in/trained.caffemodel", contents_of(project_file("models/digits.caffemodel")));
  here.succeed("netc convert --batch in --output-dir out");
  CHECK(here.names("out") == Names{"digits.netc", "yolo.netc"});
}

}  // namespace
}  // namespace netc::test
