#include "apps/small_net.h"
#include "caffe/nets.h"

namespace netc::test {
namespace {

TEST_CASE("a file of no known format is refused as such, and one with an odd name is known by its contents") {
  const Workspace here;
  here.write("yolo.ini", "[model]\nwidth=416\n");
  CHECK_THAT(here.refuse("netc info yolo.ini"), mentions("yolo.ini: it is in no format that netc reads"));
  here.write("pointer", "version https://git-lfs.github.com/spec/v1\n");
  CHECK_THAT(here.refuse("netc info pointer"), mentions("git lfs pull"));

  here.write("caffe.cfg", two_values() + layer("y", "ReLU", {"x"}));
  CHECK(here.succeed("netc info --json caffe.cfg").json()["layers"][1]["type"] == "ReLU");
  here.write("dnnmark.cfg", "[DNNMark]\nrun_mode=standalone\n[Bypass]\nn=1\nc=1\nh=1\nw=1\n");
  CHECK(here.succeed("netc info --json dnnmark.cfg").json()["layers"][0]["type"] == "Bypass");
}

TEST_CASE("check and info take an input's size from crop_size, and its channels from the weights") {
  const Workspace here;
  here.write("net.prototxt",
             layer("data", "Data", {}, "transform_param { crop_size: 2 }") +
                 layer("fc", "InnerProduct", {"data"}, "inner_product_param { num_output: 1 bias_term: false }"));
  for (const Index channels : {1, 3}) {
    here.write("net.caffemodel", stored_layer("fc", {ramp({1, 4 * channels})}));
    CHECK(here.succeed("netc check --json net.prototxt").json()["ok"] == true);
    CHECK(here.succeed("netc info --json net.prototxt net.caffemodel").json()["inputs"][0]["shape"] ==
          Shape{1, channels, 2, 2});
  }
  here.write("net.caffemodel", stored_layer("fc", {ramp({1, 8})}));
  CHECK(here.run("netc check --json net.prototxt").json()["errors"][0]["layer"] == "fc");
}

TEST_CASE("a converted model still says which layers have no trained weights") {
  const Workspace here;
  here.write("net.prototxt", two_values() + layer("slopes", "PReLU", {"x"}, "prelu_param { filler { value: 2 } }"));
  here.succeed("netc convert net.prototxt");
  here.succeed("netc convert net.netc -o again.netc");
  CHECK_THAT(here.succeed("netrun again.netc --repeat=1").err, mentions("the prototxt's fillers: 'slopes'"));
  CHECK(contents_of(here / "again.netc")[16] == 1);  // The format's version.
}

TEST_CASE("a converted DNNMark file keeps what its keys ask of a benchmark") {
  const Workspace here;
  here.write("net.dnnmark", "[DNNMark]\nrun_mode=standalone\n[Convolution]\nn=1\nc=1\nh=4\nw=4\nalgo=fft\n");
  here.succeed("netc convert net.dnnmark");
  CHECK_THAT(here.succeed("netrun net.netc --repeat=1").err, mentions("algo=fft is not applied"));
}

}  // namespace
}  // namespace netc::test
