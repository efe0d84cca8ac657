#include "apps/small_net.h"
#include "caffe/nets.h"
#include "data/npy.h"

namespace netc::test {
namespace {

using Values = std::vector<float>;

TEST_CASE("a .netc file honours an option or refuses it") {
  const Workspace here;
  write_small_net(here);
  here.write("input.bin", raw_floats({1, 3}));
  here.succeed("netc convert model.prototxt --output-blob sums --output-blob out");
  for (const std::string option : {"--random-weights", "--no-fuse", "--phase=test", "--level=0", "--stage=a",
                                   "--layer-alias=A=ReLU", "--proto=x", "--set-weights=fc=x", "--crop=corner"}) {
    CHECK_THAT(here.refuse("netrun model.netc input.bin " + option), mentions(option));
    CHECK_THAT(here.refuse("netc tojson model.netc " + option), mentions(option));
  }
  CHECK_THAT(here.refuse("netrun model.netc input.bin --output-blob=data"), mentions("'sums', 'out'"));
  CHECK_THAT(here.refuse("netrun model.netc input.bin --input-shape=image=1,2"), mentions("no input 'image'"));
  const Json report =
      here.succeed("netrun model.netc --output-blob=sums --input-shape=data=7,2 --repeat=1 --json").json();
  REQUIRE(report["outputs"].size() == 1);
  CHECK(report["outputs"][0]["shape"] == Json{7, 3});
  CHECK(output_of(here, "model.netc input.bin --output-blob=sums", "sums") == Values{1, 3, -2});
}

TEST_CASE("a file that was stored unfused stays so until it is converted again") {
  const Workspace here;
  write_small_net(here);
  here.succeed("netc convert model.prototxt --no-fuse -o plain.netc && netc convert plain.netc -o fused.netc");
  CHECK(here.succeed("netc tojson plain.netc --fused").json()["layers"].size() > 1);
  here.succeed("netc convert model.prototxt");
  CHECK(here.read("fused.netc") == here.read("model.netc"));
}

TEST_CASE("a matrix that is transposed as it is read equals one that is transposed by folding") {
  const Workspace here;
  const Shape shape = GENERATE(Shape{1, 1}, Shape{64, 16}, Shape{131, 37}, Shape{70, 16'001});
  const std::string outputs = fmt::format("inner_product_param {{ num_output: {} bias_term: false }}", shape[0]);
  here.write("net.prototxt", input("x", {1, shape[1]}) + layer("fc", "InnerProduct", {"x"}, outputs));
  here.write("net.caffemodel", stored_layer("fc", {ramp(shape)}));
  here.succeed("netc convert net.prototxt --no-fuse -o plain.netc && netc convert plain.netc -o folded.netc");
  here.succeed("netc convert net.prototxt && cmp net.netc folded.netc");
}

TEST_CASE("the options for phase, level and stage reach the importer") {
  const Workspace here;
  here.write("net.prototxt", R"(input: "x" input_shape { dim: 1 }
    layer { name: "a" type: "Power" bottom: "x" top: "x" power_param { shift: 1 } include { phase: TRAIN } }
    layer { name: "b" type: "Power" bottom: "x" top: "x" power_param { shift: 2 } include { min_level: 3 } }
    layer { name: "c" type: "Power" bottom: "x" top: "x" power_param { shift: 4 } include { stage: "p" stage: "q" } }
    layer { name: "d" type: "ReLU" bottom: "x" top: "out" })");
  here.write("x.bin", raw_floats({0}));
  CHECK(output_of(here, "net.prototxt x.bin") == Values{0});
  CHECK(output_of(here, "--phase TRAIN net.prototxt x.bin") == Values{1});
  CHECK(output_of(here, "--level 3 net.prototxt x.bin") == Values{2});
  CHECK(output_of(here, "--stage p --stage q net.prototxt x.bin") == Values{4});
}

TEST_CASE("an alias renames a layer type, and weights can come from .npy files") {
  const Workspace here;
  here.write("net.prototxt", R"(input: "x" input_shape { dim: 1 dim: 2 }
    layer { name: "fc" type: "Dense" bottom: "x" top: "out" inner_product_param { num_output: 1 } })");
  here.write("x.bin", raw_floats({1, 2}));
  write_npy(here / "w.npy", Tensor({1, 2}, {10, 100}));
  write_npy(here / "b.npy", Tensor({1}, {3}));
  const std::string options = " --layer-alias Dense=InnerProduct --set-weights fc=w.npy,b.npy";
  CHECK_THAT(here.refuse("netrun net.prototxt x.bin"), mentions("Dense"));
  CHECK(output_of(here, "net.prototxt x.bin" + options) == Values{213});
  CHECK_THAT(here.refuse("netc convert net.prototxt -o b.npy" + options), mentions("overwrite"));
}

}  // namespace
}  // namespace netc::test
