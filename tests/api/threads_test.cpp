// `scripts/test thread` builds this file alone, and runs its tests of the CPU under the thread sanitizer.

#include <future>
#include <latch>
#include <random>

#include "api/nets.h"

namespace netc::test {
namespace {

constexpr int kCallers = 8;

// It has packed weights of several kinds, a custom layer, constants that depend on the size, and a counted output.
constexpr std::string_view kBusyNet = R"(input: "data" input_shape { dim: 1 dim: 3 dim: 12 dim: 12 }
layer { name: "first" type: "Convolution" bottom: "data" top: "first"
        convolution_param { num_output: 32 kernel_size: 3 pad: 1 weight_filler { type: "xavier" } } }
layer { name: "relu" type: "ReLU" bottom: "first" top: "first" }
layer { name: "wide" type: "Convolution" bottom: "first" top: "wide"
        convolution_param { num_output: 32 kernel_size: 3 weight_filler { type: "xavier" } } }
layer { name: "negate" type: "Negate" bottom: "wide" top: "negate" }
layer { name: "depthwise" type: "Convolution" bottom: "negate" top: "depthwise"
        convolution_param { num_output: 32 group: 32 kernel_size: 3 stride: 2 weight_filler { type: "xavier" } } }
layer { name: "mean" type: "Pooling" bottom: "depthwise" top: "mean" pooling_param { pool: AVE global_pooling: true } }
layer { name: "fc" type: "InnerProduct" bottom: "mean" top: "fc"
        inner_product_param { num_output: 10 weight_filler { type: "xavier" } } }
layer { name: "head" type: "Convolution" bottom: "depthwise" top: "head"
        convolution_param { num_output: 4 kernel_size: 1 weight_filler { type: "xavier" } } }
layer { name: "flat" type: "Flatten" bottom: "head" top: "flat" }
layer { name: "scores" type: "Sigmoid" bottom: "flat" top: "scores" }
layer { name: "priors" type: "PriorBox" bottom: "head" bottom: "data" top: "priors"
        prior_box_param { min_size: 4 variance: 0.1 } }
layer { name: "boxes" type: "DetectionOutput" bottom: "flat" bottom: "scores" bottom: "priors" top: "boxes"
        detection_output_param { num_classes: 4 keep_top_k: 20 confidence_threshold: 0.5
                                 nms_param { nms_threshold: 0.4 top_k: 20 } } }
)";

Model busy_model() {
  const CustomLayer negate{[](std::span<const Shape> bottoms) { return std::vector<Shape>{bottoms[0]}; },
                           [](std::span<const Tensor> bottoms, std::span<Tensor> tops) {
                             std::ranges::transform(bottoms[0].values(), tops[0].writable().begin(), std::negate<>());
                           }};
  return Model::from_memory(
      kBusyNet,
      {.random_weights = true, .custom_layers = {{"Negate", [negate](const auto&) { return CustomLayer(negate); }}}});
}

// Three sizes, each with two sets of values.
std::vector<Tensor> busy_inputs() {
  std::vector<Tensor> inputs;
  std::minstd_rand random(1);
  for (Index i = 0; i < 6; ++i) {
    Tensor& input = inputs.emplace_back(Tensor::uninitialized({1 + i % 3 / 2, 3, 12 + i % 3 * 3, 12}));
    for (float& value : input.writable()) value = static_cast<float>(random() % 200) / 100 - 1;
  }
  return inputs;
}

std::vector<Floats> results_of(const Session& session, const Tensor& input) {
  std::vector<Floats> results;
  for (const Tensor& output : session.run({input})) results.push_back(floats_of(output));
  return results;
}

// The callers start together, on a model that has not run, and each asks `session_for` for its session.
void check_callers(const SessionOptions& options, const std::function<Session()>& session_for) {
  const std::vector<Tensor> inputs = busy_inputs();
  const Session alone(busy_model(), {.device = options.device, .threads = 1});
  std::vector<std::vector<Floats>> expected(inputs.size());
  std::ranges::transform(inputs, expected.begin(), [&](const Tensor& input) { return results_of(alone, input); });
  REQUIRE(expected[0] != expected[3]);

  std::latch start(kCallers);
  const auto count_wrong = [&](std::size_t caller) {
    start.arrive_and_wait();
    const Session session = session_for();
    int wrong = 0;
    for (std::size_t run = 0; run < inputs.size(); ++run) {
      const std::size_t i = (caller + run) % inputs.size();
      wrong += results_of(session, inputs[i]) == expected[i] ? 0 : 1;
      if (run == caller) session.profile({inputs[i]}, 1);
    }
    return wrong;
  };
  std::vector<std::future<int>> callers(kCallers);
  for (std::size_t i = 0; i < callers.size(); ++i) callers[i] = std::async(std::launch::async, count_wrong, i);
  for (std::future<int>& caller : callers) CHECK(caller.get() == 0);
}

void check_sharing(const SessionOptions& options) {
  const Model model = busy_model();
  SECTION("in one session") {
    check_callers(options, [session = Session(model, options)] { return session; });
  }
  SECTION("in a session each") {
    check_callers(options, [&] { return Session(model, options); });
  }
}

TEST_CASE("eight threads that share a model get the results of one", "[api][threads]") {
  check_sharing({.threads = GENERATE(0, 2)});
}

TEST_CASE("eight threads load and reload a model at once", "[api][threads]") {
  const Model model = busy_model();
  std::atomic<int> turn = 0;
  check_callers({}, [&] { return Session(turn++ % 2 == 0 ? busy_model() : model.reload(model.options())); });
}

TEST_CASE("eight threads that share a model on OpenCL get the results of one", "[api]") {
  check_sharing({.device = Device::kOpenCl});
}

}  // namespace
}  // namespace netc::test
