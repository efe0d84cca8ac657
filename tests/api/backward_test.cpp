#include "api/nets.h"

namespace netc::test {
namespace {

TEST_CASE("a backward session gives the gradients of the input and the weights", "[api]") {
  // The sums are {2, 5, -3}, so the ReLU stops the third gradient.
  const std::vector inputs{Tensor({1, 2}, {2, 5})};
  const std::vector diffs{Tensor({1, 3}, {1, 10, 100})};
  const Gradients from_output = BackwardSession(sums_model(), {{"out"}}).run(inputs, diffs);
  CHECK(floats_of(from_output.outputs.at("out")) == Floats{2, 5, 0});
  CHECK(floats_of(from_output.diffs.at("data")) == Floats{1, 10});
  CHECK(floats_of(from_output.diffs.at("fc.0")) == Floats{2, 5, 20, 50, 0, 0});

  const Gradients from_inside = BackwardSession(sums_model(), {{"sums"}}).run(inputs, diffs);
  CHECK(floats_of(from_inside.outputs.at("sums")) == Floats{2, 5, -3});
  CHECK(floats_of(from_inside.diffs.at("data")) == Floats{101, -90});
}

TEST_CASE("a backward session runs at the size that it is made for, and only there", "[api]") {
  const BackwardSession session(sums_model(), {.top_diffs = {"sums"}, .input_shapes = {{2, 2}}});
  const Gradients gradients = session.run({Tensor({2, 2}, {1, 2, 3, 4})}, {Tensor::filled({2, 3}, 1)});
  CHECK(floats_of(gradients.diffs.at("fc.0")) == Floats{4, 6, 4, 6, 4, 6});
  CHECK_THAT(error_of([&] {
               session.run({Tensor({1, 2}, {2, 5})}, {Tensor::filled({1, 3}, 1)});
             }),
             mentions("made for"));
}

TEST_CASE("a backward session needs Caffe's files and somewhere to start", "[api]") {
  const auto refusal = [](const Model& model, const BackwardOptions& options) {
    return error_of([&] { const BackwardSession session(model, options); });
  };
  CHECK_THAT(refusal(sums_model(), {}), mentions("no loss"));
  CHECK_THAT(refusal(sums_model(), {{"absent"}}), mentions("'absent', which is no blob"));
  CHECK_THAT(refusal(Model::from_memory(sums_model().to_memory()), {{"out"}}), mentions("Caffe's files"));
}

}  // namespace
}  // namespace netc::test
