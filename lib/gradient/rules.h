#pragma once

#include "gradient/tape.h"

// One rule for each operator that has a gradient. It gives a term to each input that wants one, and to x last, so that
// the next rule's first node follows the node whose result it reads.
namespace netc::gradient {

// weighted.cpp
void rule(Backward& b, const op::Conv& op);
void rule(Backward& b, const op::ConvTranspose& op);
void rule(Backward& b, const op::MatMul& op);

// steps.cpp
void rule(Backward& b, const op::Elementwise& op);

// statistics.cpp
void rule(Backward& b, const op::Pool& op);
void rule(Backward& b, const op::Lrn& op);
void rule(Backward& b, const op::Softmax& op);
void rule(Backward& b, const op::Reduce& op);

// movement.cpp
void rule(Backward& b, const op::Reshape& op);
void rule(Backward& b, const op::Transpose& op);
void rule(Backward& b, const op::Split& op);
void rule(Backward& b, const op::Concat& op);
void rule(Backward& b, const op::Crop& op);
void rule(Backward& b, const op::Pad& op);
void rule(Backward& b, const op::Gather& op);

}  // namespace netc::gradient
