#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "base/tensor.h"
#include "graph/operators.h"

// One function for each operator. It is given inputs that have passed the shape rule, and the shapes that the rule
// gave. Unless they are capacities, those shapes are not all empty.
namespace netc::reference {

using Inputs = std::span<const Tensor>;
using Shapes = std::span<const Shape>;
using Outputs = std::vector<Tensor>;

inline float sigmoid(float x) { return 1 / (1 + std::exp(-x)); }

// products.cpp
Outputs compute(const op::Conv& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::ConvTranspose& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::MatMul& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::BatchMatMul& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::FilterGradient& op, Inputs inputs, Shapes shapes);

// elementwise.cpp
Outputs compute(const op::Elementwise& op, Inputs inputs, Shapes shapes);
void apply_steps(const Steps& steps, Inputs operands, Tensor& value);

// images.cpp
Outputs compute(const op::Pool& pool, Inputs inputs, Shapes shapes);
Outputs compute(const op::PoolGradient& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::Resize& resize, Inputs inputs, Shapes shapes);

// statistics.cpp
Outputs compute(const op::Lrn& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::LrnGradient& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::Softmax& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::Standardize& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::Reduce& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::TopK& op, Inputs inputs, Shapes shapes);

// movement.cpp
Outputs compute(const op::Reshape& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::Expand& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::Slice& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::Transpose& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::Split& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::Crop& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::Pad& pad, Inputs inputs, Shapes shapes);
Outputs compute(const op::Concat& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::Gather& op, Inputs inputs, Shapes shapes);

// ssd.cpp
Outputs compute(const op::PriorBox& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::DetectionOutput& op, Inputs inputs, Shapes shapes);

// yolo.cpp
Outputs compute(const op::YoloOutput& op, Inputs inputs, Shapes shapes);

// select_boxes.cpp
Outputs compute(const op::SelectBoxes& op, Inputs inputs, Shapes shapes);

// regions.cpp
Outputs compute(const op::Proposal& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::RoiPool& op, Inputs inputs, Shapes shapes);

// indices.cpp
Outputs compute(const op::Scatter& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::Positions& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::Sizes& op, Inputs inputs, Shapes shapes);
Outputs compute(const op::NonZero& op, Inputs inputs, Shapes shapes);

// suppression.cpp
Outputs compute(const op::SuppressBoxes& op, Inputs inputs, Shapes shapes);

// custom.cpp
Outputs compute(const op::Custom& op, Inputs inputs, Shapes shapes);

// recurrent.cpp
Outputs compute(const op::Recurrent& op, Inputs inputs, Shapes shapes);

}  // namespace netc::reference
