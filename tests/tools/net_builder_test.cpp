#include "netc/net_builder.h"

#include <cmath>
#include <numeric>

#include "api/model_data.h"
#include "apps/workspace.h"
#include "netc/session.h"
#include "onnx/trials.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

using Blob = NetBuilder::Blob;

std::vector<Tensor> run_built(const Model& model, const std::vector<Tensor>& inputs, Device device = Device::kCpu) {
  return Session(model, {.device = device}).run(inputs);
}

// The result of the layers that `add` puts after one input.
template <class Add>
Tensor after_layers(const Tensor& x, const Add& add, ChannelOrder order = ChannelOrder::kNchw) {
  NetBuilder net("", order);
  const Blob top = add(net, net.input("x", x.shape()));
  return run_built(net.build({.outputs = {top}}), {x})[0];
}

Tensor channels_last(const Tensor& x) {
  if (x.shape().size() != 4) return x;
  return after_layers(x, [](NetBuilder& net, const Blob& in) { return net.transpose(in, {0, 2, 3, 1}); });
}

NetBuilder every_layer(ChannelOrder order) {
  NetBuilder net("every layer", order, 7);
  Blob x = net.input("data", order == ChannelOrder::kNchw ? Shape{2, 3, 10, 9} : Shape{2, 10, 9, 3});
  x = net.pad(x, {.before = {1, 2}, .after = {0, 1}, .mode = layers::PadMode::kReflect});
  x = net.convolution(x, {.outputs = 8, .kernel = {3}, .pad = {1}, .weights = Random::kMsra, .bias = 0.1F});
  x = net.relu(net.batch_norm(x, layers::StoredStatistics{.mean = Random::kXavier, .variance = 2.0F}));
  const Blob grouped =
      net.convolution(x, {.outputs = 8, .kernel = {3, 1}, .pad = {2, 0}, .dilation = {2}, .groups = 2});
  x = net.sum({x, net.group_norm(grouped, 4, {.scale = Random::kMsra}), net.instance_norm(grouped)});
  x = net.max_pool_with_indices(x, {.kernel = {2}, .stride = {2}}).first;
  x = net.concat({net.lrn(x, {.size = 3}), net.prelu(net.batch_norm(x, std::nullopt))});
  x = net.convolution(x, {.outputs = 6, .kernel = {4}, .stride = {2}, .pad = {1}, .groups = 2, .transposed = true});
  net.softmax(net.pad(x, {.before = {1}, .after = {2}, .mode = layers::PadMode::kEdge}), {}, "map");
  x = net.average_pool(net.max_pool(x, {.kernel = {3}, .stride = {2}}), {.kernel = {2}, .stride = {2}});
  net.softmax(net.fully_connected(net.dropout(x), {.outputs = 5}), {}, "prob");
  return net;
}

TEST_CASE("a built net gives the same numbers on every device, in both layouts, and from its file") {
  const Tensor x = random_tensor({2, 3, 10, 9}, 1);
  const Model model = every_layer(ChannelOrder::kNchw).build();
  REQUIRE(model.outputs().size() == 3);
  CHECK(model.outputs()[0].name == "pooling1_indices");
  const std::vector<Tensor> expected =
      run_built(every_layer(ChannelOrder::kNchw).build({.fuse = false}), {x}, Device::kReference);
  std::vector<Tensor> turned;
  std::ranges::transform(expected, std::back_inserter(turned), channels_last);
  for (const Device device : {Device::kCpu, Device::kOpenCl}) {
    check_close(run_built(model, {x}, device), expected);
    check_close(run_built(every_layer(ChannelOrder::kNhwc).build(), {channels_last(x)}, device), turned);
  }
  const Workspace here;
  model.save(here / "built.netc");
  check_close(run_built(Model::load(here / "built.netc"), {x}), expected);
}

TEST_CASE("a built net exports to ONNX") {
  Trials trials;
  trials.add_both("nchw", internals(every_layer(ChannelOrder::kNchw).build()).graph());
  trials.add_both("nhwc", internals(every_layer(ChannelOrder::kNhwc).build()).graph());
  trials.check();
}

TEST_CASE("the builder's layers give values worked out from their rules") {
  const auto check_layer = [](const Tensor& x, const Tensor& expected, const auto& add) {
    check_close(after_layers(x, add), expected);
  };
  const Tensor row({1, 1, 3}, {1, 2, 4});
  const Tensor taps({1, 1, 2}, {1, 10});
  check_layer(row, Tensor({1, 1, 2}, {22, 43}), [&](NetBuilder& net, const Blob& x) {
    return net.convolution(x, {.outputs = 1, .kernel = {2}, .weights = taps, .bias = 1.0F});
  });
  check_layer(row, Tensor({1, 1, 4}, {1, 12, 24, 40}), [&](NetBuilder& net, const Blob& x) {
    return net.convolution(x, {.outputs = 1, .kernel = {2}, .transposed = true, .weights = taps});
  });
  check_layer(ramp({1, 1, 2, 2, 2}), Tensor({1, 1, 1, 1, 1}, {14}), [](NetBuilder& net, const Blob& x) {
    return net.convolution(x, {.outputs = 1, .kernel = {2}, .weights = 0.5F});
  });
  const auto padded = [](layers::PadMode mode) {
    return [mode](NetBuilder& net, const Blob& x) { return net.pad(x, {{2}, {1}, mode, 9}); };
  };
  check_layer(row, Tensor({1, 1, 6}, {9, 9, 1, 2, 4, 9}), padded(layers::PadMode::kConstant));
  check_layer(row, Tensor({1, 1, 6}, {4, 2, 1, 2, 4, 2}), padded(layers::PadMode::kReflect));
  check_layer(row, Tensor({1, 1, 6}, {1, 1, 1, 2, 4, 4}), padded(layers::PadMode::kEdge));

  const Tensor pairs({2, 2, 2}, {0, 2, 0, 2, 0, 2, 4, 6});
  const float unit = 1 / std::sqrt(5.0F);
  check_layer(pairs, Tensor({2, 2, 2}, {-1, 1, -1, 1, -3 * unit, -unit, unit, 3 * unit}),
              [](NetBuilder& net, const Blob& x) { return net.group_norm(x, 1); });
  check_layer(pairs, Tensor({2, 2, 2}, {1, 5, 1, 5, 1, 5, 1, 5}),
              [](NetBuilder& net, const Blob& x) { return net.instance_norm(x, {.scale = 2.0F, .shift = 3.0F}); });
  check_layer(pairs, Tensor({2, 2, 2}, {-1, 1, -3 * unit, -unit, -1, 1, unit, 3 * unit}),
              [](NetBuilder& net, const Blob& x) { return net.batch_norm(x, std::nullopt); });
  check_layer(Tensor({1, 1, 2, 2}, {1, 2, 7, 3}), Tensor({1, 1, 1, 1}, {2}),
              [](NetBuilder& net, const Blob& x) { return net.max_pool_with_indices(x, {}).second; });
}

TEST_CASE("accuracy takes its labels in the order of the pixels, in both layouts") {
  const Tensor scores({1, 2, 2, 2}, {1, 0, 0, 0, 0, 1, 1, 1});  // The first pixel is of class 0, and the others of 1.
  for (const ChannelOrder order : {ChannelOrder::kNchw, ChannelOrder::kNhwc}) {
    NetBuilder net("", order);
    const Blob x = net.input("scores", scores.shape());
    net.accuracy(x, net.input("labels", {1, 2, 2}));
    const Tensor given = order == ChannelOrder::kNchw ? scores : channels_last(scores);
    check_close(run_built(net.build(), {given, Tensor({1, 2, 2}, {0, 1, 0, 1})})[0], Tensor({}, {0.75F}));
  }
}

TEST_CASE("with channels last, axes and given weights are in that order too") {
  const Tensor x = ramp({1, 1, 2, 3});
  const Tensor picks({1, 1, 2, 3}, {0, 1, 0, 10, 0, 0});
  const auto check_layer = [&](const Tensor& expected, const auto& add) {
    check_close(after_layers(x, add, ChannelOrder::kNhwc), expected);
  };
  check_layer(Tensor({1, 1, 1, 1}, {31}), [&](NetBuilder& net, const Blob& in) {
    return net.convolution(in, {.outputs = 1, .kernel = {1, 2}, .weights = picks});
  });
  check_layer(Tensor({1, 1}, {31}), [&](NetBuilder& net, const Blob& in) {
    return net.fully_connected(in, {.outputs = 1, .weights = picks.reshaped({1, 6})});
  });
  check_layer(Tensor({1, 1, 3, 2}, {0, 3, 1, 4, 2, 5}), [](NetBuilder& net, const Blob& in) {
    return net.transpose(in, {0, 1, -1, 2});
  });
  check_layer(Tensor({1, 2, 2, 3}, {0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5}), [](NetBuilder& net, const Blob& in) {
    return net.concat({in, in}, 1);
  });
}

TEST_CASE("seeded weights have their variance, and differ between layers and seeds") {
  const auto weights = [](Random random, std::uint64_t seed) {
    constexpr Index kInputs = 100;
    NetBuilder net("", ChannelOrder::kNchw, seed);
    const Blob x = net.input("x", {kInputs, kInputs});
    for (int i = 0; i < 2; ++i) net.fully_connected(x, {.outputs = 200, .weights = random});
    Tensor identity = Tensor::filled({kInputs, kInputs}, 0);
    for (Index i = 0; i < kInputs; ++i) identity.writable()[i * (kInputs + 1)] = 1;
    return run_built(net.build(), {identity});
  };
  const auto variance = [](const Tensor& t) {
    return std::inner_product(t.data(), t.data() + t.size(), t.data(), 0.0) / static_cast<double>(t.size());
  };
  const std::vector<Tensor> xavier = weights(Random::kXavier, 0);
  CHECK(std::abs(variance(xavier[0]) / 0.01 - 1) < 0.05);
  CHECK(std::abs(variance(weights(Random::kMsra, 0)[0]) / 0.02 - 1) < 0.05);
  CHECK(values_of(xavier[0]) == values_of(weights(Random::kXavier, 0)[0]));
  CHECK(values_of(xavier[0]) != values_of(xavier[1]));
  CHECK(values_of(xavier[1]) != values_of(weights(Random::kXavier, 1)[0]));
}

TEST_CASE("the builder refuses a layer by name, and is then as it was") {
  NetBuilder net;
  CHECK_THAT(error_of([&] { net.build(); }), mentions("empty"));
  const Blob x = net.input("x", {1, 4, 5, 5});
  CHECK_THAT(error_of([&] { net.relu("y"); }), mentions("no blob 'y'"));
  CHECK_THAT(error_of([&] { net.relu(x, 0, "x"); }), mentions("already"));
  CHECK_THAT(error_of([&] { net.input("z", {-1}); }), mentions("negative"));
  CHECK_THAT(error_of([&] { net.convolution(x, {.outputs = 4, .kernel = {7}}, "c"); }),
             mentions("layer 'c'") && mentions("too small"));
  CHECK_THAT(error_of([&] { net.convolution(x, {.outputs = 4, .kernel = {1}, .groups = 0}); }), mentions("0 groups"));
  CHECK_THAT(error_of([&] { net.convolution(x, {.outputs = 4}); }), mentions("0 values for its kernel"));
  CHECK_THAT(error_of([&] { net.fully_connected(x, {.outputs = 1'000'000'000}); }), mentions("limit"));
  CHECK_THAT(error_of([&] { net.prelu(x, ramp({3})); }), mentions("slopes must be 4"));
  CHECK_THAT(error_of([&] { net.group_norm(x, 3); }), mentions("3 groups"));
  CHECK_THAT(error_of([&] { net.sum({}); }), mentions("no terms"));
  CHECK(net.relu(x) == "relu1");
  const Model model = net.build();
  CHECK(model.layers().size() == 2);
  CHECK(model.inputs().size() == 1);
}

}  // namespace
}  // namespace netc::test
