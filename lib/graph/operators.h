#pragma once

#include <array>
#include <memory>
#include <variant>
#include <vector>

#include "graph/detection_operators.h"
#include "graph/fields.h"
#include "graph/gradient_operators.h"
#include "graph/step.h"

namespace netc {
struct CustomLayer;
}

// Operators hold rules, never a size that came from an input's shape. Axes are never negative.
// Each comment starts with the inputs; one in brackets is optional.
namespace netc::op {

// What the two convolutions share. The lists have one entry for each spatial axis, which are the last axes of x.
// The channel axis comes just before them, and any axes before that are batch.
struct Filter {
  Shape strides;
  Shape pads;  // On both sides.
  Shape dilations;
  Index groups = 1;
  Steps epilogue;

  static constexpr auto fields() {
    return std::tuple{field("strides", &Filter::strides), field("pads", &Filter::pads),
                      field("dilations", &Filter::dilations), field("groups", &Filter::groups),
                      field("epilogue", &Filter::epilogue)};
  }
};

// x, weights (outputs x inputs per group x kernel), bias (outputs), the epilogue's operands.
struct Conv : Filter {
  static constexpr std::string_view kName = "Conv";
};

// x, weights (inputs x outputs per group x kernel), bias (outputs), the epilogue's operands.
struct ConvTranspose : Filter {
  static constexpr std::string_view kName = "ConvTranspose";
};

// x, weights (inputs x outputs), bias (outputs), the epilogue's operands. x is flattened from `axis` on.
struct MatMul {
  static constexpr std::string_view kName = "MatMul";
  Index axis = 1;
  Steps epilogue;

  static constexpr auto fields() {
    return std::tuple{field("axis", &MatMul::axis), field("epilogue", &MatMul::epilogue)};
  }
};

// x, the steps' operands. Without steps it hands on x, and no gradient comes back through it.
struct Elementwise {
  static constexpr std::string_view kName = "Elementwise";
  Steps steps;

  static constexpr auto fields() { return std::tuple{field("steps", &Elementwise::steps)}; }
};

enum class Pooling { kMax, kAverage };
constexpr auto names(Pooling) { return std::to_array<std::string_view>({"max", "average"}); }

// x (N x C x H x W), by Caffe's rules for the last window and for the divisor.
struct Pool {
  static constexpr std::string_view kName = "Pool";
  Pooling method = Pooling::kMax;
  Shape kernel;  // Height and width, as are the next two.
  Shape strides;
  Shape pads;
  bool round_up = true;
  Index bins = 0;     // If positive, replaces the three lists by the window that gives so many bins: 1 is global.
  bool mask = false;  // Adds an output with each maximum's position in its plane.

  static constexpr auto fields() {
    return std::tuple{field("method", &Pool::method),     field("kernel", &Pool::kernel),
                      field("strides", &Pool::strides),   field("pads", &Pool::pads),
                      field("round_up", &Pool::round_up), field("bins", &Pool::bins),
                      field("mask", &Pool::mask)};
  }
};

// x (N x C x H x W). Gives x / (k + alpha / size * sum of the squares of `size` channels)^beta.
struct Lrn {
  static constexpr std::string_view kName = "Lrn";
  Index size = 5;
  float alpha = 1;
  float beta = 0.75F;
  float k = 1;

  static constexpr auto fields() {
    return std::tuple{field("size", &Lrn::size), field("alpha", &Lrn::alpha), field("beta", &Lrn::beta),
                      field("k", &Lrn::k)};
  }
};

// x.
struct Softmax {
  static constexpr std::string_view kName = "Softmax";
  Index axis = 1;

  static constexpr auto fields() { return std::tuple{field("axis", &Softmax::axis)}; }
};

enum class Sampling { kNearest, kBilinear };
constexpr auto names(Sampling) { return std::to_array<std::string_view>({"nearest", "bilinear"}); }

// x (N x C x H x W), [a blob whose height and width to take]. Without that or `size`, each side becomes
// in * zoom (nearest), or (in - 1) / shrink * zoom + 1 (bilinear, which aligns the corners).
struct Resize {
  static constexpr std::string_view kName = "Resize";
  Sampling sampling = Sampling::kNearest;
  Shape size;  // Height and width, or empty.
  Index shrink = 1;
  Index zoom = 1;

  static constexpr auto fields() {
    return std::tuple{field("sampling", &Resize::sampling), field("size", &Resize::size),
                      field("shrink", &Resize::shrink), field("zoom", &Resize::zoom)};
  }
};

enum class Reduction { kSum, kMean };
constexpr auto names(Reduction) { return std::to_array<std::string_view>({"sum", "mean"}); }

// x.
struct Reduce {
  static constexpr std::string_view kName = "Reduce";
  Reduction method = Reduction::kSum;
  Shape axes;  // Ascending.
  bool keep_axes = true;

  static constexpr auto fields() {
    return std::tuple{field("method", &Reduce::method), field("axes", &Reduce::axes),
                      field("keep_axes", &Reduce::keep_axes)};
  }
};

// x. Gives the k largest values along the axis, falling, and their indices. Ties go to the higher index.
struct TopK {
  static constexpr std::string_view kName = "TopK";
  Index axis = 1;
  Index k = 1;

  static constexpr auto fields() { return std::tuple{field("axis", &TopK::axis), field("k", &TopK::k)}; }
};

// x, [a blob whose shape to take]. Without that, `count` axes from `axis` on become `sizes`,
// where 0 copies the size at that position and -1 takes what is left.
struct Reshape {
  static constexpr std::string_view kName = "Reshape";
  Index axis = 0;
  Index count = 0;
  Shape sizes;

  static constexpr auto fields() {
    return std::tuple{field("axis", &Reshape::axis), field("count", &Reshape::count), field("sizes", &Reshape::sizes)};
  }
};

// x. Axis i of the result is axis order[i] of x.
struct Transpose {
  static constexpr std::string_view kName = "Transpose";
  Shape order;

  static constexpr auto fields() { return std::tuple{field("order", &Transpose::order)}; }
};

// x. Gives `parts` outputs, cut at `points` or, if there are none, of equal size.
struct Split {
  static constexpr std::string_view kName = "Split";
  Index axis = 1;
  Index parts = 1;
  Shape points;

  static constexpr auto fields() {
    return std::tuple{field("axis", &Split::axis), field("parts", &Split::parts), field("points", &Split::points)};
  }
};

// x, [a blob whose sizes to take]. Each axis from `axis` on loses `before` values at its start, and at its end
// either `after` or, if there is a second input, as many as give that one's size.
struct Crop {
  static constexpr std::string_view kName = "Crop";
  Index axis = 2;
  Shape before;
  Shape after;

  static constexpr auto fields() {
    return std::tuple{field("axis", &Crop::axis), field("before", &Crop::before), field("after", &Crop::after)};
  }
};

enum class Padding { kConstant, kReflect, kEdge };
constexpr auto names(Padding) { return std::to_array<std::string_view>({"constant", "reflect", "edge"}); }

// x, [a blob whose sizes to take]. The reverse of Crop: each axis from `axis` on gains values. A reflection does not
// repeat the edge.
struct Pad {
  static constexpr std::string_view kName = "Pad";
  Index axis = 2;
  Shape before;
  Shape after;
  Padding mode = Padding::kConstant;
  float value = 0;

  static constexpr auto fields() {
    return std::tuple{field("axis", &Pad::axis), field("before", &Pad::before), field("after", &Pad::after),
                      field("mode", &Pad::mode), field("value", &Pad::value)};
  }
};

// The parts.
struct Concat {
  static constexpr std::string_view kName = "Concat";
  Index axis = 1;

  static constexpr auto fields() { return std::tuple{field("axis", &Concat::axis)}; }
};

// x, indices. The indices' axes replace `axis`.
struct Gather {
  static constexpr std::string_view kName = "Gather";
  Index axis = 0;

  static constexpr auto fields() { return std::tuple{field("axis", &Gather::axis)}; }
};

// x (N x C x H x W), a mask like Pool's. Puts each value at its position in a plane of zeros; the last one there wins.
struct Scatter {
  static constexpr std::string_view kName = "Scatter";
  Shape size;  // Height and width, as are the next two. If empty, each side becomes in * zoom - trim.
  Shape zoom;
  Shape trim;

  static constexpr auto fields() {
    return std::tuple{field("size", &Scatter::size), field("zoom", &Scatter::zoom), field("trim", &Scatter::trim)};
  }
};

// A blob whose shape to take. Each value is its own index along the axis.
struct Positions {
  static constexpr std::string_view kName = "Positions";
  Index axis = 1;

  static constexpr auto fields() { return std::tuple{field("axis", &Positions::axis)}; }
};

// x (a vector). Gives the indices of its values that are not 0, so their number depends on the values.
struct NonZero {
  static constexpr std::string_view kName = "NonZero";

  static constexpr auto fields() { return std::tuple{}; }
};

enum class Cell { kTanh, kLstm };
constexpr auto names(Cell) { return std::to_array<std::string_view>({"tanh", "lstm"}); }

// What each step adds to its gates (T x N x gates), markers (T x N) that multiply the previous state, weights for that
// state (gates x H), [the first states (1 x N x H)]. Gives every step's hidden state (T x N x H), then the last states.
// A tanh cell has H gates and a hidden state. An LSTM has 4 * H (input, forget, output, candidate) and a memory too.
struct Recurrent {
  static constexpr std::string_view kName = "Recurrent";
  Cell cell = Cell::kTanh;

  static constexpr auto fields() { return std::tuple{field("cell", &Recurrent::cell)}; }
};

// The bottoms of a layer that the user's own code computes. No file can hold that, so it lists no fields.
struct Custom {
  static constexpr std::string_view kName = "Custom";
  std::shared_ptr<const CustomLayer> code;
  Shape ranks;  // Of the outputs.

  static constexpr auto fields() { return std::tuple{}; }
};

}  // namespace netc::op

namespace netc {

using Operator = std::variant<op::Conv, op::ConvTranspose, op::MatMul, op::Elementwise, op::Pool, op::Lrn, op::Softmax,
                              op::Resize, op::Reduce, op::TopK, op::Reshape, op::Transpose, op::Split, op::Crop,
                              op::Concat, op::Gather, op::PriorBox, op::DetectionOutput, op::Scatter, op::Positions,
                              op::NonZero, op::Recurrent, op::RoiPool, op::Proposal, op::YoloOutput, op::Pad,
                              op::FilterGradient, op::PoolGradient, op::LrnGradient, op::Custom, op::SelectBoxes>;

template <class... Ops>
bool is_any_of(const Operator& op) {
  return (std::holds_alternative<Ops>(op) || ...);
}

// The inputs of Conv, ConvTranspose and MatMul.
inline constexpr Index kWeightsInput = 1;
inline constexpr Index kBiasInput = 2;
inline constexpr Index kFirstEpilogueInput = 3;

std::string_view operator_name(const Operator& op);

// Null for an operator that has none.
Steps* epilogue_of(Operator& op);
const Steps* epilogue_of(const Operator& op);

// Whether the operator needs no more of this input than its shape.
bool reads_shape_only(const Operator& op, Index input);

// Whether the outputs' shapes depend on the inputs' values. The shape rule then gives their capacity.
bool has_counted_outputs(const Operator& op);

// Whether its output is rows of image, label, score and box.
bool gives_detections(const Operator& op);

}  // namespace netc
