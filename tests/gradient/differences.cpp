#include "gradient/differences.h"

#include <algorithm>
#include <random>

#include "api/gradients.h"
#include "caffe/nets.h"
#include "cpu/backend.h"
#include "reference/evaluate.h"
#include "runtime/runner.h"

namespace netc::test {
namespace {

// The inputs lie on a grid, so that no nudge takes one past another, or past a multiple of the spacing such as 0.
constexpr float kSpacing = 1.0F / 64;
constexpr float kNudge = kSpacing / 8;

Tensor distinct_values(const Shape& shape, std::uint32_t input) {
  Tensor tensor = ramp(shape);
  const std::span<float> values = tensor.writable();
  std::mt19937 random(input);
  for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[random() % i]);
  const Index middle = tensor.size() / 2;
  for (float& value : values)
    value = (value - static_cast<float>(middle) + static_cast<float>(input + 1) / 4) * kSpacing;
  return tensor;
}

// Of the sum of each output times its top diff. `varied` is an input or a constant of the net.
Tensor central_differences(const Graph& net, std::span<const Tensor> inputs, std::span<const Tensor> top_diffs,
                           Tensor& varied) {
  const auto objective = [&] {
    const std::vector<Tensor> outputs = reference::run(net, inputs);
    double sum = 0;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      for (Index j = 0; j < outputs[i].size(); ++j) sum += double{outputs[i].data()[j]} * top_diffs[i].data()[j];
    }
    return sum;
  };
  Tensor slopes = Tensor::uninitialized(varied.shape());
  for (Index i = 0; i < varied.size(); ++i) {
    float& value = varied.writable()[i];
    const float original = value;
    value = original + kNudge;
    const double above = objective();
    value = original - kNudge;
    slopes.writable()[i] = static_cast<float>((above - objective()) / (2 * kNudge));
    value = original;
  }
  return slopes;
}

}  // namespace

Graph net_with_weights(const std::string& prototxt) {
  Graph net = NetFiles{prototxt, "", {.random_weights = true}}.import().graph;
  std::uint32_t seed = 100;
  for (Value& value : net.values) {
    if (!value.origin) continue;
    const bool is_statistic = net.layers[value.origin->layer].type == "BatchNorm";
    value.constant = random_tensor(value.shape, ++seed, is_statistic ? 0.5F : -1, 1);
  }
  return net;
}

void check_by_differences(const Graph& net, const std::vector<Tensor>& given) {
  std::vector<Tensor> inputs;
  for (std::uint32_t i = 0; i + given.size() < net.inputs.size(); ++i)
    inputs.push_back(distinct_values(net.shape(net.inputs[i].value), i));
  const std::size_t varied_inputs = inputs.size();
  inputs.insert(inputs.end(), given.begin(), given.end());
  std::vector<Tensor> top_diffs;
  top_diffs.reserve(net.outputs.size());
  for (const Port& output : net.outputs) top_diffs.push_back(random_tensor(net.shape(output.value), output.value));

  std::map<std::string, Tensor> expected;
  for (std::size_t i = 0; i < varied_inputs; ++i)
    expected["diff/" + net.inputs[i].name] = central_differences(net, inputs, top_diffs, inputs[i]);
  Graph nudged = net;
  for (Value& value : nudged.values) {
    if (!value.origin || net.layers[value.origin->layer].type == "BatchNorm") continue;
    value.constant = copy_of(*value.constant);
    expected[fmt::format("diff/{}.{}", net.layers[value.origin->layer].name, value.origin->index)] =
        central_differences(nudged, inputs, top_diffs, *value.constant);
  }

  inputs.insert(inputs.end(), top_diffs.begin(), top_diffs.end());
  for (const bool fuse : {false, true}) {
    const Graph both = gradient_graph(net, {.top_diffs = names_of(net.outputs), .fuse = fuse});
    verify(both);
    const std::vector<Tensor> results = reference::run(both, inputs);
    for (const auto& [name, slopes] : expected) {
      INFO(name + (fuse ? ", fused" : ", unfused"));
      const auto output = std::ranges::find(both.outputs, name, &Port::name);
      REQUIRE(output != both.outputs.end());
      CHECK(std::ranges::count(slopes.values(), 0) < slopes.size());
      check_close(results[output - both.outputs.begin()], slopes, 5e-3F);
    }
    check_close(Runner(both, make_cpu_backend(2)).run(inputs), results);
  }
}

}  // namespace netc::test
