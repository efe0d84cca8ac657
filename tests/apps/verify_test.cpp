#include <limits>

#include "apps/small_net.h"
#include "data/npy.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

TEST_CASE("the option --verify compares the fused run with the unfused reference, and fails past the tolerance") {
  const Workspace here;
  const std::string digits = fmt::format("'{}'", project_file("models/digits.prototxt").native());
  const Json found = here.succeed("netrun " + digits + " --verify --json").json()["verify"];
  CHECK(found["blobs"] == 5);
  CHECK(found["largest_error"] > 0);
  CHECK(found["largest_error"] < 1e-4);
  CHECK_THAT(
      here.refuse("netrun " + digits + " --verify --tolerance=0"),
      mentions("layer 'conv1': it is the first to differ from the reference: fused with bn1, scale1, relu1, cpu"));

  const Outcome stored = here.succeed("netc convert " + digits + " && netrun digits.netc --verify");
  CHECK_THAT(stored.out, mentions("verified 5 blobs"));
  CHECK_THAT(stored.err, mentions("to check the fusion, give the prototxt"));
  CHECK_THAT(here.refuse("netrun digits.netc --tolerance=1", 2), mentions("--verify or --expect"));
}

TEST_CASE("the option --dump-blobs writes every blob, and --expect holds a run to any of them") {
  const Workspace here;
  write_small_net(here);
  here.write("in.bin", raw_floats({1, 3}));
  CHECK_THAT(here.succeed("netrun model.prototxt in.bin --dump-blobs=blobs").out, mentions("dumped 3 blobs"));
  CHECK(here.names("blobs") == Names{"data.npy", "out.npy", "sums.npy"});
  CHECK(values_of(read_npy(here / "blobs/sums.npy")) == std::vector<float>{1, 3, -2});

  const std::string expect = " --expect out=blobs/out.npy --expect sums=blobs/sums.npy";
  CHECK(here.succeed("netrun model.prototxt in.bin --json" + expect).json()["expect"].size() == 2);
  here.write("other.bin", raw_floats({1, 3.3F}));
  CHECK_THAT(
      here.refuse("netrun model.prototxt other.bin" + expect),
      mentions("blobs/out.npy: the blob 'out' differs: it has 3.3 at [0, 1] where 3 is expected, an error of 0.1"));
  here.succeed("netrun model.prototxt other.bin --tolerance=0.11" + expect);
  CHECK_THAT(here.refuse("netrun model.prototxt in.bin --expect sums=blobs/out.npy"),
             mentions("the blob 'sums' differs"));
  CHECK_THAT(here.refuse("netrun model.prototxt in.bin --expect out=blobs/data.npy"),
             mentions("the shape 1x3 where 1x2"));
  CHECK_THAT(here.refuse("netrun model.prototxt in.bin --expect sum=blobs/out.npy"), mentions("no blob"));
  CHECK_THAT(here.refuse("netrun model.prototxt in.bin --expect out", 2), mentions("BLOB=FILE.npy"));

  // Either would replace the expected values by those that it is to check.
  CHECK_THAT(here.refuse("netrun model.prototxt other.bin --output-dir=blobs" + expect), mentions("overwrite"));
  CHECK_THAT(here.refuse("netrun model.prototxt other.bin --dump-blobs=blobs" + expect), mentions("overwrite"));

  here.succeed("netc convert model.prototxt && netrun model.netc in.bin --expect out=blobs/out.npy");
  CHECK_THAT(here.refuse("netrun model.netc in.bin --dump-blobs=more"), mentions("give the prototxt and caffemodel"));
}

TEST_CASE("the option --check-finite names the layer that overflows, though fusion would hide it") {
  const Workspace here;
  write_small_net(here);
  here.write("fine.bin", raw_floats({1, 3}));
  CHECK_THAT(here.succeed("netrun model.prototxt fine.bin --check-finite").out,
             mentions("no NaN or infinity in 2 blobs"));
  constexpr float kLargest = std::numeric_limits<float>::max();
  here.write("large.bin", raw_floats({-kLargest, kLargest}));
  CHECK_THAT(
      here.refuse("netrun model.prototxt large.bin --check-finite"),
      mentions("layer 'fc': it is the first to give values that are not finite: 1 of 3, from infinity at [0, 2]"));
}

TEST_CASE("the option --expect holds ArgMax to its very class, and to the score beside it") {
  const Workspace here;
  here.write("best.prototxt", R"(input: "x" input_shape { dim: 1 dim: 3000 }
    layer { name: "pair" type: "ArgMax" bottom: "x" top: "pair" argmax_param { out_max_val: true } }
    layer { name: "class" type: "ArgMax" bottom: "x" top: "class" })");
  const auto run_on = [&](Index best, float score) {
    std::vector<float> scores(3000);
    scores[best] = score;
    here.write("x.bin", raw_floats(scores));
    return std::string("netrun best.prototxt x.bin ");
  };
  here.succeed(run_on(2999, 0.5F) + "--output-dir=known");
  here.succeed(run_on(2999, 0.5001F) + "--expect class=known/class.npy --expect pair=known/pair.npy");
  CHECK_THAT(here.refuse(run_on(2998, 0.5F) + "--expect class=known/class.npy"), mentions("where 2999 is expected"));
  CHECK_THAT(here.refuse(run_on(2999, 0.6F) + "--expect pair=known/pair.npy"), mentions("where 0.5 is expected"));
}

TEST_CASE("a check that could not fail is refused") {
  const Workspace here;
  write_small_net(here);
  here.succeed("netc convert model.prototxt && netrun model.prototxt --verify --device=reference");
  for (const std::string model : {"model.netc", "model.prototxt --no-fuse"})
    CHECK_THAT(here.refuse("netrun " + model + " --verify --device=reference"), mentions("with itself"));
  CHECK_THAT(here.refuse("netrun model.netc --verify --tolerance=1", 2), mentions("below 1"));
  CHECK_THAT(here.refuse("netrun model.prototxt --verify --output-blob=data"), mentions("nothing to compare"));

  here.write("nan.prototxt", R"(input: "x" input_shape { dim: 1 dim: 2 }
    layer { name: "y" type: "Log" bottom: "x" top: "y" log_param { shift: -5 } })");
  here.succeed("netrun nan.prototxt --repeat=1 --output-dir=known");
  CHECK_THAT(here.refuse("netrun nan.prototxt --verify"), mentions("nothing to compare"));
  for (const char* command : {"netrun nan.prototxt --expect y=known/y.npy", "netc toonnx nan.prototxt --test-data t",
                              "netc optimize nan.prototxt --weights=fp16"})
    CHECK_THAT(here.refuse(command), mentions("no finite value"));
}

TEST_CASE("the mark of an empty pooling window excuses no error beside it") {
  const Workspace here;
  constexpr float kLowest = std::numeric_limits<float>::lowest();
  here.write("net.prototxt",
             R"(input: "x" input_shape { dim: 2 } layer { name: "y" type: "Split" bottom: "x" top: "y" })");
  here.write("x.bin", raw_floats({kLowest, 1}));
  write_npy(here / "y.npy", Tensor({2}, {kLowest, 2}));
  CHECK_THAT(here.refuse("netrun net.prototxt x.bin --expect y=y.npy"), mentions("where 2 is expected"));
}

}  // namespace
}  // namespace netc::test
