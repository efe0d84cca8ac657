#include <tinyxml2.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "apps/colour_net.h"
#include "apps/small_net.h"
#include "data/npy.h"
#include "support/tensors.h"

// Each of these holds whether or not the processor has anything quicker than fp32.
namespace netc::test {
namespace {

constexpr const char* kDeepNet = "deep.prototxt --random-weights";

// Its layers are wide enough for 16 bits to pay. It takes "data" (1 x 3 x 16 x 16) through "fc" to "prob".
void write_deep_net(const Workspace& here) {
  const auto convolution = [](const std::string& name, const std::string& bottom, int size) {
    const std::string settings =
        fmt::format("convolution_param {{ num_output: 96 kernel_size: {} pad: {} weight_filler {{ type: 'msra' }} }}",
                    size, size / 2);
    return layer(name, "Convolution", {bottom}, settings) + in_place(name + "_relu", "ReLU", name);
  };
  here.write("deep.prototxt", input("data", {1, 3, 16, 16}) + convolution("a", "data", 3) + convolution("b", "a", 3) +
                                  convolution("c", "b", 1) +
                                  layer("pool", "Pooling", {"c"}, "pooling_param { pool: AVE global_pooling: true }") +
                                  layer("fc", "InnerProduct", {"pool"},
                                        "inner_product_param { num_output: 8 weight_filler { type: 'xavier' } }") +
                                  layer("prob", "Softmax", {"fc"}));
  write_npy(here / "x.npy", random_tensor({1, 3, 16, 16}, 1));
  write_npy(here / "more.npy", random_tensor({3, 3, 16, 16}, 2));
}

std::string on_deep_net(std::string_view options) { return fmt::format("netrun {} {}", kDeepNet, options); }

bool has_int16_kernel(const Json& report) {
  return std::ranges::any_of(report["layers"], [](const Json& each) {
    return each["kernel"].get<std::string>().find(" int16") != std::string::npos;
  });
}

TEST_CASE("a report names the precision that ran, and a profile its kernels", "[precision]") {
  const Workspace here;
  write_deep_net(here);
  const Json plain = here.succeed(on_deep_net("x.npy --profile --json")).json();
  CHECK(plain["precision"] == "fp32");
  CHECK(!has_int16_kernel(plain));

  const Json fast = here.succeed(on_deep_net("x.npy --profile --json --precision=FAST")).json();
  CHECK(fast["precision"] == (has_int16_kernel(fast) ? "fast" : "fp32"));
  CHECK((fast["outputs"] != plain["outputs"]) == has_int16_kernel(fast));

  write_small_net(here);
  const std::string small = "netrun model.prototxt --repeat=1 --json --precision=fast --device=";
  CHECK(here.succeed(small + "reference").json()["precision"] == "fp32");
  const Json on_opencl = here.succeed(small + "opencl").json();
  CHECK(on_opencl["precision"] == "fp16");
  CHECK_THAT(on_opencl["device"].get<std::string>(), mentions("fp16"));
  CHECK_THAT(here.refuse("netrun model.prototxt --repeat=1 --precision=fp16"), mentions("use --precision=fast"));
}

TEST_CASE("the tolerance of --verify suits the precision", "[precision]") {
  const Workspace here;
  write_deep_net(here);
  const auto verify = [&](const std::string& options) {
    return here.succeed(on_deep_net("x.npy --verify --json " + options)).json()["verify"];
  };
  CHECK(verify("")["tolerance"] == 1e-3);
  CHECK(verify("--precision=fast")["tolerance"] == 2e-2);
  CHECK(verify("--precision=fast --device=reference")["tolerance"] == 1e-3);
  CHECK_THAT(here.refuse(on_deep_net("x.npy --verify --precision=fast --tolerance=1e-9")), mentions("first to differ"));
}

TEST_CASE("images, folders and video agree in fast, and a job is resumed only in its own precision", "[precision]") {
  const Workspace here;
  write_deep_net(here);
  here.write("photos/a.png", encode_png(plain_picture({16, 16}, {200, 200, 200})));
  here.write("frame.raw", std::string(std::size_t{16} * 16 * 3, static_cast<char>(200)));
  const std::string fast = on_deep_net("--scale=1/255 --precision=fast ");
  const Json single = here.succeed(fast + "photos/a.png --json").json()["outputs"][0]["top"][0];
  for (const char* source : {"photos", "--video=16x16 --pix-fmt=rgb24 < frame.raw"})
    CHECK(here.succeed(fast + "--json " + source).json()["results"][0]["outputs"]["prob"]["top"] == single);

  const std::string job = "photos --results=out.jsonl --resume";
  here.succeed(fast + job);
  CHECK(here.succeed(fast + job + " --json").json()["resumed"] == 1);
  CHECK_THAT(here.refuse(on_deep_net("--scale=1/255 " + job)), mentions("other options"));
}

TEST_CASE("gradients in fast are near those in fp32", "[precision]") {
  const Workspace here;
  write_deep_net(here);
  write_npy(here / "dy.npy", random_tensor({1, 8}, 3));
  here.succeed(on_deep_net("x.npy --top-diff fc=dy.npy --output-dir=plain"));
  here.succeed(on_deep_net("x.npy --top-diff fc=dy.npy --output-dir=fast --precision=fast"));
  for (const char* file : {"prob.npy", "diff/fc.0.npy"})
    check_close(read_npy(here / "fast" / file), read_npy(here / "plain" / file), 2e-2F);
  const Json timed = here.succeed(on_deep_net("--backward --repeat=1 --precision=fast --json")).json();
  CHECK(timed["precision"] == here.succeed(on_deep_net("x.npy --precision=fast --json")).json()["precision"]);
}

TEST_CASE("layers alone in fast have a peak for int16 beside that for fp32", "[precision]") {
  const Workspace here;
  write_deep_net(here);
  const Json report = here.succeed(on_deep_net("--roofline=roof.svg --repeat=1 --precision=fast --json")).json();
  CHECK(report["precision"] == (has_int16_kernel(report) ? "fast" : "fp32"));
  CHECK(report["peak"].contains("int16_gflops") == has_int16_kernel(report));
  const std::string chart = here.read("roof.svg");
  CHECK(tinyxml2::XMLDocument().Parse(chart.c_str()) == tinyxml2::XML_SUCCESS);
  CHECK((chart.find("in int16") != std::string::npos) == has_int16_kernel(report));
}

TEST_CASE("the option --compare gives the error that separate runs show, and the ratio of its times", "[precision]") {
  const Workspace here;
  write_deep_net(here);
  double largest = 0;
  for (const char* file : {" x.npy", " more.npy"}) {
    const std::vector<float> plain = output_of(here, kDeepNet + std::string(file), "prob");
    const std::vector<float> fast = output_of(here, kDeepNet + std::string(file) + " --precision=fast", "prob");
    for (std::size_t i = 0; i < plain.size(); ++i) largest = std::max(largest, std::abs(double{fast[i]} - plain[i]));
  }
  const Json report = here.succeed(on_deep_net("x.npy -i data=more.npy --compare --repeat=3 --json")).json();
  CHECK(report["samples"] == 2);
  CHECK(report["timed_runs"] == 6);
  CHECK(report["fp32"]["precision"] == "fp32");
  CHECK(report["speed_up"] == report["fp32"]["ms"].get<double>() / report["ms"].get<double>());
  CHECK(report["outputs"][0]["largest_error"] == largest);
  CHECK(report["outputs"][0]["answers"]["count"] == 4);

  const std::string text = here.succeed(on_deep_net("x.npy --compare --repeat=1 --output-blob=fc --output-blob=c")).out;
  CHECK_THAT(text, mentions("least cosine") && mentions("largest values changed") &&
                       mentions("pixels' largest channels changed") && mentions(" of 256 ") && mentions("speed-up: "));
}

TEST_CASE("the option --compare names the samples whose top class changes", "[precision]") {
  const Workspace here;
  // In fp16 the two weights are one number, so the tie goes to the first class.
  here.write("tie.prototxt",
             input("x", {1, 1}) +
                 layer("fc", "InnerProduct", {"x"}, "inner_product_param { num_output: 2 bias_term: false }") +
                 layer("prob", "Softmax", {"fc"}));
  here.write("tie.caffemodel", stored_layer("fc", {Tensor({2, 1}, {1, 1.0001F})}));
  here.write("tips.bin", raw_floats({1}));
  here.write("stays.bin", raw_floats({-1}));
  const std::string command = "netrun tie.prototxt stays.bin tips.bin --compare --device=opencl --repeat=1";
  CHECK_THAT(here.succeed(command).out, mentions("top classes changed: 1 of 2 (50%), in tips.bin\n"));
  const Json report = here.succeed(command + " --json").json();
  CHECK(report["precision"] == "fp16");
  CHECK(report["outputs"][0]["answers"]["changed"] == 1);
  CHECK(report["outputs"][0]["answers"]["changed_in"] == Json::array({"tips.bin"}));
}

TEST_CASE("the option --compare takes folders and lists, and refuses what would show nothing", "[precision]") {
  const Workspace here;
  write_colour_net(here);
  here.write("photos/a.png", here.read("red.png"));
  here.write("photos/b.png", here.read("blue.png"));
  here.write("list.txt", "\xEF\xBB\xBFgreen.png\r\n\r\n");
  const std::string command = "netrun colour.prototxt --compare ";
  const Outcome outcome = here.succeed(command + "photos list.txt red.png --scale=2 --device=reference");
  CHECK_THAT(outcome.out, mentions("top classes changed: 0 of 4 (0%)\n") && mentions("on 4 samples"));
  CHECK_THAT(outcome.err, mentions("scale 2") && mentions("both ran in fp32"));

  write_npy(here / "nan.npy", Tensor::filled({1, 3, 4, 4}, std::numeric_limits<float>::quiet_NaN()));
  CHECK_THAT(here.refuse(command + "red.png nan.npy"), mentions("nan.npy") && mentions("no finite value"));
  CHECK_THAT(here.refuse(command, 2), mentions("needs real inputs"));
  CHECK_THAT(here.refuse(command + "red.png --precision=fp32", 2), mentions("with itself"));
  CHECK_THAT(here.refuse(command + "nan.npy --scale=2", 2), mentions("applies to images"));
  CHECK_THAT(here.refuse(command + "photos --results=out.jsonl", 2), mentions("does not go with --compare"));
  CHECK_THAT(here.refuse(command + "-i date=red.png"), mentions("'date'"));
  here.write("photos/c.png", "Nothing.");
  CHECK_THAT(here.refuse(command + "photos"), mentions("c.png"));
}

TEST_CASE("optimize measures the smaller model in the precision that is asked for", "[precision]") {
  const Workspace here;
  write_deep_net(here);
  const std::string command = fmt::format("netc optimize {} --weights=fp16 --sample x.npy -o small.netc ", kDeepNet);
  const Json report = here.succeed(command + "--precision=fast --json").json();
  const std::vector<float> before = output_of(here, kDeepNet + std::string(" x.npy"), "prob");
  const std::vector<float> after = output_of(here, "small.netc x.npy --precision=fast", "prob");
  double largest = 0;
  for (std::size_t i = 0; i < before.size(); ++i) largest = std::max(largest, std::abs(double{after[i]} - before[i]));
  CHECK(report["outputs"][0]["largest_change"] == largest);
  here.refuse(command + "--precision=fp16", 2);
}

}  // namespace
}  // namespace netc::test
