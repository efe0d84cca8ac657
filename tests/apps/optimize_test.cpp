#include <algorithm>
#include <cmath>

#include "apps/small_net.h"
#include "caffe/nets.h"
#include "data/npy.h"
#include "support/matrices.h"

namespace netc::test {
namespace {

std::string digits_file(const std::string& name) { return "'" + project_file("models/" + name).native() + "'"; }

// "fc" takes 100 values to 400.
void write_wide_net(const Workspace& here, float density) {
  here.write("wide.prototxt", input("x", {1, 100}) + layer("fc", "InnerProduct", {"x"},
                                                           "inner_product_param { num_output: 400 bias_term: false }"));
  here.write("wide.caffemodel", stored_layer("fc", {pruned_matrix({400, 100}, density)}));
  write_npy(here / "x.npy", random_tensor({5, 100}, 3));
}

TEST_CASE("optimize reports the change that netrun then shows", "[optimize]") {
  const Workspace here;
  const std::string images = digits_file("held_out_images.npy");
  here.succeed("netc convert " + digits_file("digits.prototxt"));
  const std::string command = "netc optimize digits.netc --low-rank fc=6 --prune conv2=20% --weights=fp16 --sample ";
  const Json report = here.succeed(command + images + " --json").json();
  CHECK(report["before"]["multiply_adds"] == 309'248);
  CHECK(report["after"]["multiply_adds"] == 309'248 - 512 * 10 + 6 * (512 + 10));
  CHECK(2 * report["after"]["weight_bytes"].get<Index>() < report["before"]["weight_bytes"].get<Index>());

  const std::vector<float> before = output_of(here, "digits.netc " + images, "prob");
  const std::vector<float> after = output_of(here, "digits-optimized.netc --verify " + images, "prob");
  double largest = 0;
  Index same = 0;
  for (std::size_t i = 0; i < before.size(); ++i) largest = std::max(largest, std::abs(double{after[i]} - before[i]));
  for (std::size_t i = 0; i < before.size(); i += 10) {
    const auto top = [](const float* row) { return std::max_element(row, row + 10) - row; };
    same += top(&before[i]) == top(&after[i]) ? 1 : 0;
  }
  CHECK(largest > 0);
  CHECK(report["outputs"][0]["largest_change"] == largest);
  CHECK(report["outputs"][0]["same_answers"] == same);

  CHECK_THAT(here.succeed(command + digits_file("digit.png")).out,
             mentions("rank 6") && mentions("of 1 top classes agree") && mentions("wrote digits-optimized.netc"));
  CHECK_THAT(here.succeed("netc info digits-optimized.netc").out,
             mentions("--low-rank=fc=6 --prune=conv2=0.2 --weights=fp16") && mentions("digits.caffemodel"));
}

TEST_CASE("a pruned caffemodel is stored and run sparse, with the same results", "[optimize]") {
  const Workspace here;
  write_wide_net(here, 0.05F);
  CHECK_THAT(here.succeed("netc convert wide.prototxt").out, mentions("1 stored with sparse weights"));
  CHECK(here.read("wide.netc").size() < here.read("wide.caffemodel").size() / 10);
  CHECK_THAT(here.succeed("netrun wide.netc --profile").out, mentions("sparse weights"));
  const auto results = [&](const std::string& model) {
    return Tensor({5, 400}, output_of(here, model + " x.npy", "fc"));
  };
  check_close(results("wide.netc"), results("wide.prototxt --no-fuse --device=reference"));
}

TEST_CASE("every command and device takes an optimized file", "[optimize]") {
  const Workspace here;
  write_wide_net(here, 1);
  const std::string changes = GENERATE("--prune fc=0.9 --weights=fp16", "--low-rank fc=30 --weights=FP16");
  CHECK_THAT(here.succeed("netc optimize wide.prototxt -o small.netc " + changes).out, mentions("8 random inputs"));
  CHECK(here.succeed("netc tojson small.netc --fused").json()["layers"][0]["constants"][0]["precision"] == "fp16");
  here.succeed("netc check small.netc && netc draw small.netc --fused -o small.dot && netc toonnx small.netc");
  here.succeed("netc convert small.netc -o again.netc");
  CHECK(here.read("again.netc") == here.read("small.netc"));
  here.succeed("netrun small.netc x.npy --verify && netrun small.netc x.npy --verify --device=opencl");
}

TEST_CASE("optimize refuses what it cannot do, and writes nothing", "[optimize]") {
  const Workspace here;
  write_small_net(here, "model", 1e5F);
  here.write("input.bin", raw_floats({1, 3}));
  here.write("odd.bin", raw_floats({1, 2, 3}));
  here.succeed("netc convert model.prototxt && mkdir empty");
  const auto cause = [&](const std::string& options, int status) {
    return here.refuse("netc optimize model.netc " + options, status);
  };
  CHECK_THAT(cause("", 2), mentions("none is a default"));
  for (const char* value : {"fc", "fc=0", "fc=1.5", "=1"})
    CHECK_THAT(cause(fmt::format("--low-rank {}", value), 2), mentions("fc6=1024"));
  for (const char* value : {"fc=90", "fc=1", "fc=0", "fc=nan", "fc=%", "fc=0,5"})
    CHECK_THAT(cause(fmt::format("--prune {}", value), 2), mentions("fc6=0.9"));
  CHECK_THAT(cause("--prune fc=0.1 --prune fc=0.2", 2), mentions("twice"));
  CHECK_THAT(cause("--low-rank relu=1", 1), mentions("'relu'") && mentions("are: 'fc'"));
  CHECK_THAT(cause("--low-rank fc=3", 1), mentions("layer 'fc'") && mentions("at most 2"));
  CHECK_THAT(cause("--weights=fp16", 1), mentions("layer 'fc'") && mentions("100000"));
  CHECK_THAT(cause("--low-rank fc=1 --sample input.bin --sample odd.bin", 1), mentions("odd.bin"));
  CHECK_THAT(cause("--low-rank fc=1 --sample empty", 1), mentions("empty"));
  CHECK_THAT(cause("--low-rank fc=1 -o model.netc", 1), mentions("overwrite"));
  CHECK_THAT(cause("--low-rank fc=1 --sample input.bin -o input.bin", 1), mentions("overwrite"));
}

TEST_CASE("optimize says how a net for training does without labels", "[optimize]") {
  const Workspace here;
  here.write("train.prototxt", input("x", {1, 2}) + input("label", {1}) +
                                   layer("fc", "InnerProduct", {"x"}, "inner_product_param { num_output: 2 }") +
                                   layer("loss", "SoftmaxWithLoss", {"fc", "label"}));
  here.write("x.bin", raw_floats({1, 2}));
  const std::string command = "netc optimize -q train.prototxt --random-weights --weights=fp16 --sample x.bin";
  CHECK_THAT(here.refuse(command, 2), mentions("--sample label=FILE") && mentions("--output-blob fc"));
  here.succeed(command + " --output-blob fc");
}

TEST_CASE("samples go to several inputs by name", "[optimize]") {
  const Workspace here;
  here.write("two.prototxt", input("a", {1, 2}) + input("b", {1, 2}) + layer("sum", "Eltwise", {"a", "b"}) +
                                 layer("fc", "InnerProduct", {"sum"}, "inner_product_param { num_output: 1 }"));
  here.write("two.caffemodel", stored_layer("fc", {Tensor({1, 2}, {4, 1}), Tensor::filled({1}, 0)}));
  here.write("x=1.bin", raw_floats({1, 2}));
  here.write("y.bin", raw_floats({0, 3}));
  here.succeed("netc convert two.prototxt");
  const std::string command = "netc optimize two.netc --prune fc=0.5 --sample x=1.bin";
  CHECK_THAT(here.refuse(command, 2), mentions("'b'"));
  CHECK(here.succeed(command + " --sample b=y.bin --json").json()["outputs"][0]["largest_change"] == 5);
}

}  // namespace
}  // namespace netc::test
