#include "apps/small_net.h"
#include "onnx/trials.h"

namespace netc::test {
namespace {

TEST_CASE("toonnx writes a model and test data that ONNX Runtime reproduces") {
  const Workspace here;
  const std::string digits = project_file("models/digits.prototxt");
  const Outcome outcome = here.succeed("netc toonnx '" + digits + "' --test-data digits");
  CHECK_THAT(outcome.out, mentions("input   data  batch x 1 x 8 x 8\noutput  prob  batch x 10\n"));
  CHECK(here.names() == Names{"digits.onnx", "digits/model.onnx", "digits/test_data_set_0/input_0.pb",
                              "digits/test_data_set_0/output_0.pb", "digits/test_data_set_1/input_0.pb",
                              "digits/test_data_set_1/output_0.pb"});
  CHECK(here.read("digits.onnx") == here.read("digits/model.onnx"));

  here.succeed(
      fmt::format("netc toonnx '{}' --random-weights --dynamic --output-blob=d --raw-detections --test-data ssd",
                  project_file("fuzz/seeds/ssd.prototxt").native()));
  CHECK(here.read("ssd.onnx").find("NonMaxSuppression") == std::string::npos);
  check_in_onnxruntime(here, "digits ssd");
}

TEST_CASE("An ONNX file records how it was made, and a .netc file gives the same one") {
  const Workspace here;
  write_small_net(here);
  here.succeed("netc toonnx model.prototxt --dynamic --output-blob=sums");
  const std::string bytes = here.read("model.onnx");
  for (const char* part : {" model.prototxt\n", " model.caffemodel", "--output-blob=sums\n--dynamic", "netc 0."})
    CHECK_THAT(bytes, mentions(part));
  here.succeed(
      "netc convert model.prototxt --output-blob=sums && netc convert model.netc --format=onnx --dynamic -o b.onnx");
  CHECK(here.read("b.onnx") == bytes);
}

TEST_CASE("toonnx refuses by layer, and leaves nothing behind") {
  const Workspace here;
  write_small_net(here);
  here.write("in_place.prototxt", R"(input: "data" input_shape { dim: 1 dim: 2 }
                                     layer { name: "squash" type: "TanH" bottom: "data" top: "data" })");
  CHECK_THAT(here.refuse("netc toonnx in_place.prototxt --test-data data"),
             mentions("in_place.prototxt:2: layer 'squash': it works in place on the input 'data'"));
  CHECK_THAT(here.refuse("netc toonnx model.prototxt -o model.caffemodel"), mentions("overwrite"));
  CHECK_THAT(here.refuse("netc convert model.prototxt -o model.onnx", 2), mentions("netc toonnx"));
  CHECK_THAT(here.refuse("netc toonnx model.prototxt -o model.netc", 2), mentions("end the name in .onnx"));
  CHECK_THAT(here.refuse("netc toonnx model.prototxt -o absent/model.onnx --test-data ."), mentions("cannot write"));
  CHECK(!std::filesystem::exists(here / "test_data_set_0"));
  CHECK_THAT(here.refuse("netc convert model.prototxt --dynamic", 2), mentions("--format=onnx"));
}

TEST_CASE("A batch converts to ONNX or JSON, and again only what has changed") {
  const Workspace here;
  write_small_net(here, "in/a");
  write_small_net(here, "in/more/b");
  const std::string format = GENERATE("onnx", "json");
  const std::string command = "netc convert --batch in --output-dir out --format=" + format;
  CHECK_THAT(here.succeed(command).out, mentions("2 converted"));
  CHECK(here.names("out") == Names{"a." + format, "more/b." + format});
  here.succeed(fmt::format("netc to{} in/a.prototxt in/a.caffemodel -o single", format));
  CHECK(here.read("single") == here.read("out/a." + format));
  CHECK_THAT(here.succeed(command).out, mentions("0 converted, 2 unchanged"));

  std::string damaged = here.read("single");
  damaged[damaged.size() / 3] ^= 1;
  here.write("out/a." + format, damaged);
  CHECK_THAT(here.succeed(command).out, mentions("1 converted, 1 unchanged"));
  write_small_net(here, "in/a", 2);
  CHECK_THAT(here.succeed(command).out, mentions(format == "onnx" ? "1 converted" : "0 converted"));
  CHECK_THAT(here.succeed(command + " --output-blob=sums").out, mentions("2 converted"));
  CHECK_THAT(here.refuse(command + " --report out/a." + format, 2), mentions("would overwrite the result"));
}

TEST_CASE("netrun does not load ONNX's library") {
  const std::filesystem::path programs = NETC_PROGRAMS;
  CHECK(contents_of(programs / "netc").find("libonnx") != std::string::npos);
  CHECK(contents_of(programs / "netrun").find("libonnx") == std::string::npos);
}

}  // namespace
}  // namespace netc::test
