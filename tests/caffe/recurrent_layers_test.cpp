#include <cmath>

#include "nets.h"

namespace netc::test {
namespace {

Tensor cell(float value) { return {{1, 1, 1}, {value}}; }

TEST_CASE("an RNN's marker cuts it off from the previous step") {
  const Tensor x({3, 1, 1}, {1, 0, 0});
  const Tensor markers({3, 1}, {0.0F, 1, 0});
  const auto matrix = [](float value) { return Tensor({1, 1}, {value}); };
  const float first = std::tanh(2 + 0.5F);
  const auto out = [](float hidden) { return std::tanh(0.25F * hidden - 1); };
  check_layer("RNN", "recurrent_param { num_output: 1 }", {x, markers},
              {Tensor(x.shape(), {out(first), out(std::tanh(0.5F - first)), out(std::tanh(0.5F))})},
              {matrix(2), Tensor({1}, {0.5F}), matrix(-1), matrix(0.25F), Tensor({1}, {-1})});
}

TEST_CASE("an LSTM's gates are input, forget, output and candidate") {
  // Sigmoids of 1/2, 3/4 and 1/4, and a tanh of 0.6, each from another source.
  const float third = std::log(3.0F);
  const float candidate = std::log(2.0F);
  const Tensor marker({1, 1}, {1});
  const Tensor memory = cell(0.75F * 2 + 0.5F * 0.6F);
  const Tensor hidden = cell(0.25F * std::tanh(1.8F));
  check_layer("LSTM", "recurrent_param { num_output: 1 expose_hidden: true }",
              {cell(third), marker, Tensor({1, 1}, {-third}), cell(candidate), cell(2)}, {hidden, hidden, memory},
              {Tensor({4, 1}, {1, 1, 0, 0}), Tensor({4}, {-third, 0, 0, 0}), Tensor({4, 1}, {0, 0, 1, 0}),
               Tensor({4, 1}, {0, 0, 0, 1})});
  check_layer("LSTMUnit", "", {cell(2), Tensor({1, 1, 4}, {0, third, -third, candidate}), marker}, {memory, hidden});
}

}  // namespace
}  // namespace netc::test
