#include <cmath>
#include <numeric>

#include "cpu/int16_methods.h"
#include "reference/evaluate.h"
#include "support/catch.h"

// Values that are chosen to overflow the integers, or to spoil the scales.
namespace netc::test {
namespace {

// Without a bias, which would hide small results. The input is N x H x W x C, and so is the output.
Graph lone_convolution(const Shape& input, const Tensor& weights) {
  Sketch net;
  const Index pad = weights.shape()[2] / 2;
  const Values operands{input_with_channels_last(net, input), net.build.constant(weights),
                        net.build.constant(Tensor::filled({weights.shape()[0]}, 0))};
  return net.finish(
      {net.build.transpose(net.build.node(op::Conv{{{1, 1}, {pad, pad}, {1, 1}}}, operands), {0, 2, 3, 1})});
}

void check_lone_convolution(const Tensor& x, const Tensor& weights, const Int16Method& method) {
  const FastConditions conditions{method.tolerance, method.algorithm, {x}, {{}, {false}}};
  CHECK(has_kind(check_fast(lone_convolution(x.shape(), weights), conditions), method.kind, "int16"));
}

Tensor scaled_by(const Tensor& tensor, float factor) {
  Tensor result = copy_of(tensor);
  for (float& value : result.writable()) value *= factor;
  return result;
}

// Vectors of length 1, each with its opposite. Two that are parallel give the largest sum that there can be.
std::vector<std::vector<float>> worst_vectors(Index size) {
  const std::vector<std::function<float(Index)>> patterns{
      [](Index) { return 1.0F; },
      [](Index i) { return i % 2 == 0 ? 1.0F : -1.0F; },
      [](Index i) { return i / 2 % 2 == 0 ? 1.0F : -1.0F; },  // Neighbouring words: the most negative correction.
      [](Index i) { return i < 72 ? 1.0F : 0; },              // Weights that meet both their bounds at once.
      [](Index i) { return i == 0 ? 1.0F : 0; },
      [](Index i) { return i == 2 ? 1.0F : 0; },  // Adders add this weight to the input before.
      [](Index i) { return i < 2 ? 1.0F : 0; },
      [=](Index i) { return i + 1 == size ? 1.0F : 0; },
      [](Index i) { return static_cast<float>(i + 1); }};
  std::vector<std::vector<float>> vectors;
  for (const auto& pattern : patterns) {
    std::vector<float> vector(size);
    for (Index i = 0; i < size; ++i) vector[i] = pattern(i);
    const float length = std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0F));
    for (const float factor : {1 / length, -1.0F}) {
      for (float& value : vector) value *= factor;
      vectors.push_back(vector);
    }
  }
  return vectors;
}

TEST_CASE("no int16 sum overflows, however the inputs and the weights line up", "[int16]") {
  if (!has_int16()) return;
  const Int16Method method = GENERATE(from_range(kInt16Methods));
  const Index channels = GENERATE(72, 255, 256, 512);
  CAPTURE(method.kind, channels);
  // Each vector fills one item, and every tap of two filters, which makes enough for the adders to be used.
  const std::vector<std::vector<float>> vectors = worst_vectors(channels);
  const Index count = std::ssize(vectors);
  Tensor x = Tensor::uninitialized({count, 2, 3, channels});
  for (Index i = 0; i < x.size(); ++i) x.writable()[i] = vectors[i / (6 * channels)][i % channels];
  Tensor weights = Tensor::uninitialized({2 * count, channels, 3, 3});
  for (Index i = 0; i < weights.size(); ++i)
    weights.writable()[i] = vectors[i / (9 * channels) % count][i / 9 % channels];
  check_lone_convolution(x, weights, method);
}

// Of the inputs and of the weights. Many have squares beyond the range of floats.
auto extreme_scales() {
  return Catch::Generators::table<float, float>({{1e-30F, 1},
                                                 {1e-20F, 1},
                                                 {1e20F, 1},
                                                 {1e30F, 1},
                                                 {1, 1e-30F},
                                                 {1, 1e30F},
                                                 {1e-30F, 1e30F},
                                                 {1e30F, 1e-30F},
                                                 {1e-14F, 1e-14F},
                                                 {1e17F, 1e17F}});
}

TEST_CASE("int16 is as exact on tiny and on huge inputs and weights", "[int16]") {
  if (!has_int16()) return;
  const Int16Method method = GENERATE(from_range(kInt16Methods));
  const auto [input_scale, weight_scale] = GENERATE(extreme_scales());
  CAPTURE(method.kind, input_scale, weight_scale);
  check_lone_convolution(scaled_by(random_tensor({1, 7, 8, 53}, 1), input_scale),
                         scaled_by(random_tensor({24, 53, 3, 3}, 2), weight_scale), method);
}

TEST_CASE("weights that fast holds in fp16 may be beyond its range", "[int16]") {
  if (!has_int16()) return;
  const auto [input_scale, weight_scale] = GENERATE(extreme_scales());
  CAPTURE(input_scale, weight_scale);
  Sketch net;
  Tensor weights = scaled_by(random_tensor({150, 99}, 2), weight_scale);
  std::fill_n(weights.writable().begin(), 99, 0.0F);
  const Values operands{net.input({1, 150}), net.build.constant(weights), net.build.constant(Tensor::filled({99}, 0))};
  check_fast(net.finish({net.build.node(op::MatMul{}, operands)}),
             {kHalvesTolerance, {}, {scaled_by(random_tensor({1, 150}, 1), input_scale)}, {{}, {false}}});
}

// Calls body(run) for each unit, where run(x) convolves by the method.
template <class Body>
void with_each_convolver(const Graph& graph, const Int16Method& method, const Body& body) {
  on_every_int16_unit([&](cpu::Machine machine) {
    machine.wanted_algorithm = method.algorithm;
    body([&](const Tensor& x) {
      const Ran ran = run_fast(graph, {&x, 1}, machine);
      CHECK(has_kind(ran.kernels, method.kind, "int16"));
      return ran.outputs[0];
    });
  });
}

// The values whose index passes the test.
template <class Test>
std::vector<Tensor> values_where(const Tensor& tensor, const Test& test) {
  std::vector<float> values;
  const float* all = tensor.data();
  for (Index i = 0, size = tensor.size(); i < size; ++i) {
    if (test(i)) values.push_back(all[i]);
  }
  REQUIRE(!values.empty());
  return {Tensor({std::ssize(values)}, values)};
}

TEST_CASE("in int16, pixels and filters of zeros give zeros, and a small filter is as exact as a large one",
          "[int16]") {
  if (!has_int16()) return;
  const Int16Method method = GENERATE(from_range(kInt16Methods));
  CAPTURE(method.kind);
  constexpr Index kInputs = 53;
  constexpr Index kOutputs = 24;
  constexpr Index kPixels = Index{8} * 8;
  Tensor x = random_tensor({2, 8, 8, kInputs}, 1);
  std::fill_n(x.writable().begin(), (kPixels + 3) * kInputs, 0.0F);  // All the first item, and a little more.
  Tensor weights = random_tensor({kOutputs, kInputs, 3, 3}, 2);
  const std::array factors{0.0F, 1e-10F, 1e10F};
  for (Index i = 0; i < weights.size(); ++i) weights.writable()[i] *= factors[i / (9 * kInputs) % 3];
  const Graph graph = lone_convolution(x.shape(), weights);
  const Tensor expected = reference::run(graph, std::vector{x})[0];
  with_each_convolver(graph, method, [&](const auto& run) {
    const Tensor y = run(x);
    const Tensor zeros = values_where(y, [](Index i) { return i < kPixels * kOutputs || i % 3 == 0; })[0];
    CHECK(std::ranges::count(zeros.values(), 0.0F) == zeros.size());
    for (const Index filter : {1, 2}) {
      const auto is_its = [&](Index i) { return i % 3 == filter; };
      check_near(values_where(y, is_its), values_where(expected, is_its), method.tolerance);
    }
  });
}

TEST_CASE("in int16, one item of a batch never changes another's bits", "[int16]") {
  if (!has_int16()) return;
  const Int16Method method = GENERATE(from_range(kInt16Methods));
  const Index side = GENERATE(1, 7);  // With one pixel, the items are neighbouring rows of a product.
  CAPTURE(method.kind, side);
  const Tensor x = random_tensor({5, side, side, 53}, 1);
  const Index item = x.size() / 5;
  with_each_convolver(lone_convolution(x.shape(), random_tensor({24, 53, 3, 3}, 2)), method, [&](const auto& run) {
    const Tensor y = run(x);
    const auto is_other = [&, outputs = y.size() / 5](Index i) { return i / outputs != 2; };
    for (const float factor : {1e8F, 1e30F, 0.0F, NAN}) {
      CAPTURE(factor);
      Tensor changed = copy_of(x);
      for (float& value : changed.writable().subspan(2 * item, item)) value *= factor;
      CHECK(have_same_bits(values_where(run(changed), is_other), values_where(y, is_other)));
    }
  });
}

TEST_CASE("in int16, a NaN, an infinity or an outlier spoils only the windows that hold it", "[int16]") {
  if (!has_int16()) return;
  const Int16Method method = GENERATE(from_range(kInt16Methods));
  const auto [row, column] = GENERATE(table<Index, Index>({{5, 4}, {0, 12}}));
  constexpr Index kSide = 13;
  constexpr Index kInputs = 53;
  constexpr Index kOutputs = 18;
  const Tensor x = random_tensor({1, kSide, kSide, kInputs}, 1);
  const Graph graph = lone_convolution(x.shape(), random_tensor({kOutputs, kInputs, 3, 3}, 2));
  const Tensor expected = reference::run(graph, std::vector{x})[0];
  const auto within = [y = row, x = column](Index reach, bool is_within) {
    return [=](Index i) {
      return (std::abs(i / kOutputs / kSide - y) <= reach && std::abs(i / kOutputs % kSide - x) <= reach) == is_within;
    };
  };
  const Index place = (row * kSide + column + 1) * kInputs - 1;
  const Index patch_reach = std::max<Index>(method.span - 2, 1);
  for (const float bad : {NAN, INFINITY, -INFINITY, -9999.0F, 1e30F}) {
    CAPTURE(method.kind, place, bad);
    Tensor spoilt = copy_of(x);
    spoilt.writable()[place] = bad;
    const Tensor wanted = reference::run(graph, std::vector{spoilt})[0];
    with_each_convolver(graph, method, [&](const auto& run) {
      const Tensor y = run(spoilt);
      const std::vector<Tensor> reached = values_where(y, within(1, true));
      if (std::isfinite(bad)) {
        check_near(reached, values_where(wanted, within(1, true)), method.tolerance);
      } else {
        CHECK(std::ranges::none_of(reached[0].values(), [](float value) { return std::isfinite(value); }));
      }
      check_near(values_where(y, within(1, false)), values_where(expected, within(1, false)), method.tolerance);
      // Winograd's patches that hold it are convolved in fp32.
      CHECK(have_same_bits(values_where(y, within(patch_reach, false)),
                           values_where(run(x), within(patch_reach, false))));
    });
  }
}

}  // namespace
}  // namespace netc::test
