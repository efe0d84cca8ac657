#include "apps/colour_net.h"
#include "apps/small_net.h"
#include "caffe/nets.h"
#include "data/npy.h"

namespace netc::test {
namespace {

using Values = std::vector<float>;

// Gives a - b. Nothing needs "label".
constexpr std::string_view kThreeInputs = R"(
  layer { name: "in" type: "Input" top: "a" top: "label" top: "b=c" input_param { shape { dim: 1 dim: 1 } } }
  layer { name: "hush" type: "Silence" bottom: "label" }
  layer { name: "sub" type: "Eltwise" bottom: "a" bottom: "b=c" top: "out" eltwise_param { coeff: 1 coeff: -1 } })";

TEST_CASE("an input brings its own batch size, on every device") {
  const Workspace here;
  write_small_net(here);
  here.succeed("netc convert model.prototxt -o MODEL.NETC");
  here.write("two.BIN", raw_floats({1, 3, 5, 4}));
  write_npy(here / "two.npy", Tensor({2, 2}, {1, 3, 5, 4}));
  const std::string device = GENERATE("cpu", "reference");
  for (const char* files : {"two.BIN", "MODEL.NETC two.npy", "model.prototxt model.caffemodel -i data=two.npy"}) {
    CHECK(output_of(here, fmt::format("{} --device {}", files, device)) == Values{1, 3, 0, 5, 4, 1});
  }
}

TEST_CASE("inputs go by order or by name, and one that is not needed may be left out") {
  const Workspace here;
  here.write("net.prototxt", kThreeInputs);
  here.write("5.bin", raw_floats({5}));
  here.write("x=2.bin", raw_floats({2}));
  for (const char* inputs :
       {"5.bin x=2.bin", "5.bin 5.bin x=2.bin", "-i b=c=x=2.bin -i a=5.bin", "-i a=5.bin x=2.bin"}) {
    CHECK(output_of(here, fmt::format("net.prototxt {}", inputs)) == Values{3});
  }
  CHECK_THAT(here.refuse("netrun net.prototxt 5.bin --repeat=2"), mentions("input 'b=c'"));
  CHECK_THAT(here.refuse("netrun net.prototxt 5.bin 5.bin 5.bin 5.bin"), mentions("too many"));
  CHECK_THAT(here.refuse("netrun net.prototxt -i z=5.bin"), mentions("'a', 'label', 'b=c'"));
  CHECK_THAT(here.refuse("netrun net.prototxt -i a=5.bin -i a=5.bin", 2), mentions("twice"));
  CHECK_THAT(here.refuse("netrun net.prototxt -i 5.bin", 2), mentions("NAME=FILE"));
}

TEST_CASE("a .npy file gives the size that a prototxt lacks, or has only a placeholder for") {
  const Workspace here;
  const std::string head = GENERATE(as<std::string>(), "input: 'data'", input("data", {1, 1}), input("data", {0, 2}),
                                    layer("data", "HDF5Data", {}, "top: 'label'"));
  here.write("net.prototxt", head + std::string(kSmallNet.substr(kSmallNet.find("layer"))));
  here.write("net.caffemodel", small_weights());
  write_npy(here / "two.npy", Tensor({2, 2}, {1, 3, 5, 4}));
  for (const char* files : {"net.prototxt two.npy", "net.prototxt net.caffemodel -i data=two.npy"}) {
    CHECK(output_of(here, files) == Values{1, 3, 0, 5, 4, 1});
  }
  here.write("two.bin", raw_floats({1, 3, 5, 4}));
  CHECK_THAT(here.refuse("netrun net.prototxt two.bin"), mentions("--input-shape"));
  write_npy(here / "wide.npy", Tensor::filled({1, 5}, 0));
  CHECK_THAT(here.refuse("netrun net.prototxt wide.npy"), mentions("layer 'fc'") && mentions("3x5"));
}

TEST_CASE("an input that has no size and that nothing needs keeps its place") {
  const Workspace here;
  here.write("net.prototxt", "input: ['spare', 'x']" + layer("out", "ReLU", {"x"}));
  here.write("x.bin", raw_floats({-1, 2}));
  here.write("spare.bin", raw_floats({7}));
  here.succeed("netc convert net.prototxt --input-shape x=2 --output-blob out");
  for (const char* inputs : {"x.bin", "spare.bin x.bin", "-i spare=spare.bin -i x=x.bin"}) {
    CHECK(output_of(here, inputs) == Values{0, 2});
  }
}

TEST_CASE("netrun names the file that it cannot use, and why") {
  const Workspace here;
  here.write("input.bin", raw_floats({1, 3}));
  CHECK_THAT(here.refuse("netrun input.bin"), mentions("no .netc file"));
  write_small_net(here);
  here.succeed("netc convert model.prototxt");
  here.write("odd.bin", raw_floats({1, 2, 3}));
  here.write("cat.JPG", "\xff\xd8\xff");
  here.write("text.npy", "1 2");
  write_npy(here / "wide.npy", Tensor::filled({1, 5}, 0));
  write_npy(here / "deep.npy", Tensor::filled({1, 1, 2}, 0));
  CHECK_THAT(here.refuse("netrun"), mentions("input 'data'"));
  CHECK_THAT(here.refuse("netrun odd.bin"), mentions("odd.bin: "));
  CHECK_THAT(here.refuse("netrun text.npy"), mentions("text.npy: "));
  CHECK_THAT(here.refuse("netrun cat.JPG"), mentions("cat.JPG: ") && mentions("an image"));
  CHECK_THAT(here.refuse("netrun wide.npy"), mentions("wide.npy: ") && mentions("1x5") && mentions("layer 'fc'"));
  CHECK_THAT(here.refuse("netrun deep.npy"), mentions("deep.npy: ") && mentions("2 axes"));
  here.write("junk.dat", "\1\2\3");
  CHECK_THAT(here.refuse("netrun junk.dat"), mentions("junk.dat: ") && mentions("kind of input"));
  CHECK_THAT(here.refuse("netrun model.prototxt junk.dat input.bin"), mentions("junk.dat: ") && mentions("caffemodel"));
  CHECK_THAT(here.refuse("netrun input.bin model.netc"), mentions("MODEL INPUT"));
  CHECK_THAT(here.refuse("netrun model.caffemodel model.prototxt input.bin"), mentions("swapped"));

  std::string damaged = here.read("model.netc");
  damaged.back() ^= 1;
  here.write("damaged.netc", damaged);
  CHECK_THAT(here.refuse("netrun damaged.netc input.bin"), mentions("damaged.netc: "));
  CHECK_THAT(here.refuse("netrun input.bin"), mentions("damaged.netc, model.netc"));
}

TEST_CASE("a device or precision that is not there is refused, and nothing runs in its place") {
  const Workspace here;
  write_small_net(here);
  const std::string no_drivers = "OCL_ICD_VENDORS=$PWD ";
  for (const std::string option : {"--device=gpu", "--device=opencl:1", "--precision=fp16"}) {
    CHECK_THAT(here.refuse(fmt::format("{}netrun model.prototxt --repeat=1 {}", no_drivers, option)), mentions(option));
  }
  for (const std::string option :
       {"--device=tpu", "--device=gpu:", "--device=opencl:-1", "--device=cpu:0", "--precision=fp8", "--threads=0",
        "--repeat=0", "--warmup=-1", "--output-dir= --repeat=1", "--output-dir ''"}) {
    here.refuse("netrun model.prototxt " + option, 2);
  }
  const Outcome outcome = here.run(no_drivers + "netrun model.prototxt --repeat=1 --device=gpu --json");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.json()["error"].get<std::string>(), mentions("OpenCL"));
}

TEST_CASE("numbers are decimal, words have any letter case, and a bad value is refused in plain words") {
  const Workspace here;
  write_small_net(here);
  const std::string start = "netrun model.prototxt --repeat=010 ";
  CHECK(here.succeed(start + "--device=CPU --precision=FP32 --workspace-limit=64MB --json").json()["repeat"] == 10);
  for (const std::string option : {"--threshold=nan", "--threshold=50", "--top=1e2", "--level=x", "--threads=0x2",
                                   "--workspace-limit=-1", "--workspace-limit=lots"}) {
    CHECK_THAT(here.refuse(start + option, 2), mentions(option.substr(0, option.find('=')) + " takes"));
  }
  CHECK_THAT(here.refuse("netc run model.prototxt", 2), mentions("no command 'run'") && mentions("netrun"));
  CHECK(here.run("netc info model.prototxt --json --input-shape=wrong").json().contains("error"));
}

TEST_CASE("a newcomer's slips are each named") {
  const Workspace here;
  write_colour_net(here);
  here.succeed("mkdir none");
  CHECK_THAT(here.refuse("netrun colour.prototxt red.png --mean 104 117 123", 2), mentions("commas"));
  CHECK_THAT(here.refuse("netrun colour.prototxt red.png --results=a.csv", 2), mentions(".jsonl"));
  CHECK_THAT(here.refuse("netc convert --batch . --output-dir out --threads 1", 2), mentions("no option --threads"));
  CHECK_THAT(here.succeed("netrun colour.prototxt none red.png").err, mentions("none: there is no JPEG"));
}

TEST_CASE("a size past the memory at hand is refused before any of it is filled") {
  const Workspace here;
  std::string net = input("x", {1, 1'000'000});
  for (int i = 0; i < 1000; ++i) net += layer(fmt::format("y{}", i), "TanH", {"x"});
  here.write("net.prototxt", net);
  std::filesystem::resize_file(here.write("x.bin", ""), 8'000'000'000);
  for (const std::string device : {"cpu", "reference"}) {
    CHECK_THAT(here.refuse("netrun net.prototxt x.bin --device=" + device), mentions("x.bin: ") && mentions("memory"));
  }
}

TEST_CASE("an output never replaces an input") {
  const Workspace here;
  write_small_net(here);
  write_npy(here / "out.npy", Tensor({1, 2}, {1, 3}));
  CHECK_THAT(here.refuse("netrun model.prototxt out.npy --output-dir=."), mentions("overwrite"));
  CHECK(read_npy(here / "out.npy").shape() == Shape{1, 2});
}

TEST_CASE("timing without an input says so, is repeatable, and profiles under the user's names") {
  const Workspace here;
  write_small_net(here);
  const Outcome outcome = here.succeed("netrun model.prototxt --repeat 5 --warmup=2 --profile --json");
  CHECK_THAT(outcome.err, mentions("random"));
  const Json report = outcome.json();
  CHECK(report["random_input"] == true);
  CHECK(report["latency_ms"]["min"] > 0);
  CHECK(report["latency_ms"]["min"] <= report["latency_ms"]["median"]);
  CHECK(report["latency_ms"]["median"] <= report["latency_ms"]["p90"]);
  CHECK(report["load_ms"] > 0);
  CHECK(report["outputs"] == here.succeed("netrun model.prototxt --repeat=1 --json").json()["outputs"]);
  CHECK_THAT(report["layers"].dump(), mentions(R"("name":"fc")") && mentions(R"("fused":["relu"])"));
  CHECK_THAT(here.succeed("netrun model.prototxt --profile").out, mentions("GFLOP/s") && mentions("InnerProduct"));
}

TEST_CASE("the summary gives top classes, or the best detections") {
  const Workspace here;
  here.write("classes.prototxt", R"(input: "x" input_shape { dim: 1 dim: 7 }
    layer { name: "prob" type: "Softmax" bottom: "x" top: "prob" })");
  here.write("x.bin", raw_floats({-200, -200, 9, -200, 9, -200, -200}));
  CHECK_THAT(here.succeed("netrun classes.prototxt x.bin").out, mentions("top classes: 2 (0.5), 4 (0.5), 0 ("));

  here.write("boxes.prototxt", R"(
    layer { name: "in" type: "Input" top: "loc" top: "conf" top: "priors"
            input_param { shape { dim: 1 dim: 4 } shape { dim: 1 dim: 3 } shape { dim: 1 dim: 2 dim: 4 } } }
    layer { name: "found" type: "DetectionOutput" bottom: "loc" bottom: "conf" bottom: "priors" top: "found"
            detection_output_param { num_classes: 3 confidence_threshold: 0.1 nms_param { nms_threshold: 0.5 } } })");
  here.write("loc.bin", raw_floats({0, 0, 0, 0}));
  here.write("hit.bin", raw_floats({0, 0.25, 0.75}));
  here.write("miss.bin", raw_floats({1, 0, 0}));
  here.write("priors.bin", raw_floats({0, 0, 0.5, 1, 1, 1, 1, 1}));
  CHECK_THAT(here.succeed("netrun boxes.prototxt loc.bin hit.bin priors.bin").out,
             mentions("1x1x2x7\n  image 0  label 2  score 0.7500  box 0.0000 0.0000 0.5000 1.0000\n"));
  CHECK_THAT(here.succeed("netrun boxes.prototxt loc.bin miss.bin priors.bin").out, mentions("no detections"));
}

TEST_CASE("a blob's name stays text in file names, JSON and on the terminal") {
  const Workspace here;
  here.write("net.prototxt", R"(input: "x" input_shape { dim: 1 }
    layer { name: "r" type: "ReLU" bottom: "x" top: "../\"\033\377" })");
  here.write("x.bin", raw_floats({1}));
  const Json report = here.succeed("netrun net.prototxt x.bin --json --output-dir=new/out").json();
  CHECK(report["outputs"][0]["name"] == "../\"\033\uFFFD");
  CHECK(here.names("new") == Names{"out/..%2F%22%1B%FF.npy"});
  CHECK_THAT(here.succeed("netrun net.prototxt x.bin").out, mentions("\\x1b"));
}

TEST_CASE("a name stays on its line, as UTF-8, in every text") {
  const Workspace here;
  const std::string name = R"(a\n\177\377)";
  here.write("net.prototxt", input("x", {1}) + layer(name, "ReLU", {"x"}));
  here.write("bad.prototxt", input("x", {1}) + layer(name, "Theirs", {"x"}));
  for (const char* command : {"netc convert net.prototxt", "netc convert bad.prototxt", "netc check bad.prototxt",
                              "netrun net.prototxt --profile"}) {
    const Outcome outcome = here.run(command);
    CHECK_THAT(outcome.out + outcome.err, mentions("a\\x0a\\x7f\uFFFD") && !mentions("a\n") && !mentions("\377"));
  }
}

}  // namespace
}  // namespace netc::test
