#include <array>
#include <cmath>
#include <cstdint>

#include "api/nets.h"

namespace netc::test {
namespace {

TEST_CASE("optimising gives the smaller model and the change on the samples", "[api]") {
  const Model model = Model::from_memory(kSumsNet, {.blobs = {{"fc", {Tensor({3, 2}, {1, 4, 2, 5, 3, 6})}}}});
  const OptimizedModel pruned = optimize(model, {.prune = {{"fc", 0.5}}, .samples = {{Tensor({1, 2}, {2, 5})}}});
  CHECK(run_sums(Session(model)) == Floats{22, 29, 36});
  CHECK(run_sums(Session(pruned.model)) == Floats{20, 25, 30});
  CHECK(pruned.layers.at(0).method == "pruned by 50%");
  CHECK(std::abs(pruned.layers.at(0).error - std::sqrt(14.0 / 91)) < 1e-6);
  CHECK(pruned.outputs.at(0).largest == 6);
  CHECK(pruned.before.multiply_adds == 6);
  CHECK(optimize(model, {.low_rank = {{"fc", 1}}}).after.multiply_adds == 5);
}

TEST_CASE("an optimised model keeps its stored preprocessing when it is reloaded", "[api]") {
  const Model converted = Model::from_memory(
      R"(input: "data" input_shape { dim: 1 dim: 1 dim: 1 dim: 2 }
         layer { name: "fc" type: "InnerProduct" bottom: "data" top: "out" inner_product_param { num_output: 1 } })",
      {.pictures = {.mean = {10}}, .random_weights = true});
  const Model smaller = optimize(Model::from_memory(converted.to_memory()), {.fp16_weights = true}).model.reload({});
  const std::array<std::uint8_t, 2> row{11, 13};
  CHECK(floats_of(PictureInput(smaller).from_pixels({row.data(), 2, 1, ColorMode::kGray})) == Floats{1, 3});
  CHECK(smaller.notes() == converted.notes());
}

TEST_CASE("optimising refuses what is no method", "[api]") {
  const auto refusal = [](const OptimizeOptions& options) {
    return error_of([&] { optimize(sums_model(), options); });
  };
  CHECK_THAT(refusal({}), mentions("say what to change"));
  CHECK_THAT(refusal({.low_rank = {{"fc", 0}}}), mentions("rank 0"));
  CHECK_THAT(refusal({.prune = {{"fc", 1}}}), mentions("below 1"));
  CHECK_THAT(refusal({.prune = {{"relu", 0.5}}}), mentions("names 'relu'"));
}

}  // namespace
}  // namespace netc::test
