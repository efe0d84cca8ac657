#pragma once

#include <string>
#include <string_view>

#include "netc/netc.h"
#include "support/catch.h"

// The tests of this folder reach the library only through include/netc.
namespace netc::test {

// Takes "data" (1 x 2) to "sums", which is gain * {x, y, x - y}, and that through a ReLU to "out".
inline constexpr std::string_view kSumsNet = R"(input: "data" input_shape { dim: 1 dim: 2 }
layer { name: "fc" type: "InnerProduct" bottom: "data" top: "sums"
        inner_product_param { num_output: 3 bias_term: false } }
layer { name: "relu" type: "ReLU" bottom: "sums" top: "out" }
)";

inline ModelOptions sums_weights(float gain = 1) {
  return {.blobs = {{"fc", {Tensor({3, 2}, {gain, 0, 0, gain, gain, -gain})}}}};
}

inline Model sums_model(float gain = 1) { return Model::from_memory(kSumsNet, sums_weights(gain)); }

inline std::vector<float> floats_of(const Tensor& tensor) { return {tensor.values().begin(), tensor.values().end()}; }

// The first output, for x = 2 and y = 5.
inline std::vector<float> run_sums(const Session& session) {
  return floats_of(session.run({Tensor({1, 2}, {2, 5})})[0]);
}

using Floats = std::vector<float>;

}  // namespace netc::test
