#include "netc/session.h"

#include "api/layer_times.h"
#include "api/model_data.h"
#include "apps/small_net.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

TEST_CASE("sessions share a model, and each runs it at any size") {
  const Workspace here;
  write_small_net(here);
  const Model model = Model::load(here / "model.prototxt");
  for (const Device device : {Device::kCpu, Device::kReference}) {
    Session session(model, {.device = device, .threads = 1});
    check_close(session.run(std::vector{Tensor({1, 2}, {5, 2})})[0], Tensor({1, 3}, {5, 2, 3}));
    check_close(session.run(std::vector{Tensor({2, 2}, {1, 2, 3, 1})})[0], Tensor({2, 3}, {1, 2, 0, 3, 1, 2}));
    CHECK_THAT(error_of([&] { session.run({}); }), mentions("'data'"));
    CHECK_THAT(error_of([&] { session.run(std::vector{Tensor::shape_only({1, 2})}); }), mentions("no values"));
  }
}

TEST_CASE("an outline can be neither saved nor run") {
  const Workspace here;
  write_small_net(here);
  const Model outline = share(ModelData::outline({.net = here / "model.prototxt"}));
  CHECK(outline.outputs()[0].shape == Shape{1, 3});
  CHECK_THAT(error_of([&] { outline.save(here / "model.netc"); }), mentions("no weights"));
  CHECK_THAT(error_of([&] { Session{outline}; }), mentions("no weights"));
}

TEST_CASE("a model is not saved under the hashes of files that changed after it was read") {
  const Workspace here;
  write_small_net(here);
  const auto labels = here.write("labels.txt", "a\nb\nc\n");
  const Model labelled = Model::load(here / "model.prototxt", {.pictures = {.labels_file = labels}});
  const std::string as_loaded = labelled.to_memory();
  here.write("labels.txt", "x\ny\nz\n");
  CHECK((labelled.to_memory() == as_loaded));
  CHECK((labelled.reload(labelled.options()).to_memory() == as_loaded));

  const auto proto =
      here.write("fork.proto", "syntax = 'proto2'; package caffe; message NetParameter {} message LayerParameter {}");
  const Model model = Model::load(here / "model.prototxt", {.proto = proto});
  last_write_time(proto, last_write_time(proto) + std::chrono::seconds(5));
  CHECK_THAT(error_of([&] { model.save(here / "model.netc"); }), mentions("changed"));
}

TEST_CASE("the kernels that work for one layer make one line of the profile") {
  const std::vector<LayerTime> times = times_by_layer(
      {{{}, "copy", {4}, 0, 0.5}, {{1, 0}, "pad", {6}, 0, 1}, {{1, 0}, "direct", {5}, 30, 2}, {{1}, "pad", {3}, 0, 4}},
      {{"relu", "ReLU"}, {"conv", "Convolution"}});
  REQUIRE(times.size() == 2);
  CHECK(times[0].name == "(copy)");
  CHECK(times[1].name == "conv");
  CHECK(times[1].fused == std::vector<std::string>{"relu"});
  CHECK(times[1].ms == 7000);
  CHECK(times[1].multiply_adds == 30);
  CHECK(times[1].shape == Shape{3});
  REQUIRE(times[1].kernels.size() == 2);
  CHECK(times[1].kernels[0].ms == 5000);
}

TEST_CASE("times are summarised by interpolated quantiles") {
  const TimeSummary times = summarize_times({40, 10, 60, 30, 20, 50});
  CHECK(times.min == 10);
  CHECK(times.median == 35);
  CHECK(times.p90 == 55);
  CHECK(summarize_times({7}).p90 == 7);
}

}  // namespace
}  // namespace netc::test
