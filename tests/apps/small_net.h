#pragma once

#include <string>
#include <vector>

#include "apps/workspace.h"

namespace netc::test {

// Takes "data" (1 x 2) through "fc" and "relu", and gives "out": max(0, gain * {x, y, x - y}).
inline constexpr std::string_view kSmallNet = R"(name: "small"
input: "data" input_shape { dim: 1 dim: 2 }
layer { name: "fc" type: "InnerProduct" bottom: "data" top: "sums"
        inner_product_param { num_output: 3 bias_term: false weight_filler { type: "xavier" } } }
layer { name: "relu" type: "ReLU" bottom: "sums" top: "out" }
)";

// The bytes of its caffemodel.
std::string small_weights(float gain = 1);

// Writes <stem>.prototxt and <stem>.caffemodel.
void write_small_net(const Workspace& workspace, const std::string& stem = "model", float gain = 1);

// The bytes of a .bin file.
std::string raw_floats(const std::vector<float>& values);

// Runs netrun with these arguments, and gives the values of one output.
std::vector<float> output_of(const Workspace& workspace, const std::string& arguments, const std::string& blob = "out");

}  // namespace netc::test
