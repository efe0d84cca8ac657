#pragma once

#include <array>
#include <memory>
#include <variant>
#include <vector>

#include "graph/detection_operators.h"
#include "graph/fields.h"
#include "graph/formula.h"
#include "graph/gradient_operators.h"
#include "graph/step.h"

namespace netc {
struct CustomLayer;
}

// Operators hold rules, never a size that came from an input's shape. Axes are never negative.
// Each comment starts with the inputs; one in brackets is optional. An operator with formulas takes, after those, any
// number of blobs whose sizes those read.
namespace netc::op {

// The last two pad just enough for ceil(size / stride) windows, with any odd one at the end or at the start.
enum class PadRule { kStated, kSameUpper, kSameLower };
constexpr auto names(PadRule) { return std::to_array<std::string_view>({"stated", "same_upper", "same_lower"}); }

// What the two convolutions share. The lists have one entry for each spatial axis, which are the last axes of x.
// The channel axis comes just before them, and any axes before that are batch.
struct Filter {
  Shape strides;
  Shape pads;  // At the start and, without `end_pads`, at the end.
  Shape dilations;
  Index groups = 1;
  Steps epilogue;
  Shape end_pads;                       // Or empty. A ConvTranspose's may be negative, which adds outputs.
  PadRule pad_rule = PadRule::kStated;  // A Conv's may replace the pads.

  const Shape& pads_at_end() const { return end_pads.empty() ? pads : end_pads; }

  static constexpr auto fields() {
    return std::tuple{field("strides", &Filter::strides),     field("pads", &Filter::pads),
                      field("dilations", &Filter::dilations), field("groups", &Filter::groups),
                      field("epilogue", &Filter::epilogue),   field("end_pads", &Filter::end_pads),
                      field("pad_rule", &Filter::pad_rule)};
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

// Two stacks of matrices, ... x M x K and ... x K x N, whose leading axes are equal.
struct BatchMatMul {
  static constexpr std::string_view kName = "BatchMatMul";

  static constexpr auto fields() { return std::tuple{}; }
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
  Shape end_pads;     // If not empty, `pads` are only at the start, and no window starts past the input.
  PadRule pad_rule = PadRule::kStated;
  bool counts_pads = true;  // In an average's divisor.

  const Shape& pads_at_end() const { return end_pads.empty() ? pads : end_pads; }

  static constexpr auto fields() {
    return std::tuple{field("method", &Pool::method),     field("kernel", &Pool::kernel),
                      field("strides", &Pool::strides),   field("pads", &Pool::pads),
                      field("round_up", &Pool::round_up), field("bins", &Pool::bins),
                      field("mask", &Pool::mask),         field("end_pads", &Pool::end_pads),
                      field("pad_rule", &Pool::pad_rule), field("counts_pads", &Pool::counts_pads)};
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

// x. Gives (x - mean) / sqrt(variance + epsilon), with the statistics of `count` axes from `axis` on.
struct Standardize {
  static constexpr std::string_view kName = "Standardize";
  Index axis = 1;
  Index count = 1;
  float epsilon = 0;

  static constexpr auto fields() {
    return std::tuple{field("axis", &Standardize::axis), field("count", &Standardize::count),
                      field("epsilon", &Standardize::epsilon)};
  }
};

enum class Sampling { kNearest, kBilinear };
constexpr auto names(Sampling) { return std::to_array<std::string_view>({"nearest", "bilinear"}); }

// Where in the input output i lies. The factor is the stated one, or else outputs / inputs.
enum class Coordinates {
  kExact,             // In whole numbers: asymmetric and rounded down for nearest, and corners for bilinear.
  kAsymmetric,        // i / factor
  kHalfPixel,         // (i + 0.5) / factor - 0.5
  kHalfPixelOrFirst,  // The same, but a lone output lies at 0.
  kCentres,           // (i + 0.5) / factor
  kCorners,           // i * (inputs - 1) / (outputs - 1)
};
constexpr auto names(Coordinates) {
  return std::to_array<std::string_view>(
      {"exact", "asymmetric", "half_pixel", "half_pixel_or_first", "centres", "corners"});
}

enum class Rounding { kDown, kUp, kHalfDown, kHalfUp };
constexpr auto names(Rounding) { return std::to_array<std::string_view>({"down", "up", "half_down", "half_up"}); }

// x (N x C x H x W), [a blob whose height and width to take]. Without that, `formulas`, `factors` or `size`, each side
// becomes in * zoom (nearest), or (in - 1) / shrink * zoom + 1 (bilinear).
struct Resize {
  static constexpr std::string_view kName = "Resize";
  Sampling sampling = Sampling::kNearest;
  Shape size;  // Height and width, or empty.
  Index shrink = 1;
  Index zoom = 1;
  Coordinates coordinates = Coordinates::kExact;
  Rounding rounding = Rounding::kDown;  // Of the nearest's coordinates.
  std::vector<float> factors;           // Two, or none. Each side becomes in * factor, rounded down.
  Formulas formulas;                    // For the height and width, and maybe then for their factors; or none.

  static constexpr auto fields() {
    return std::tuple{field("sampling", &Resize::sampling),       field("size", &Resize::size),
                      field("shrink", &Resize::shrink),           field("zoom", &Resize::zoom),
                      field("coordinates", &Resize::coordinates), field("rounding", &Resize::rounding),
                      field("factors", &Resize::factors),         field("formulas", &Resize::formulas)};
  }
};

enum class Reduction { kSum, kMean, kMax };
constexpr auto names(Reduction) { return std::to_array<std::string_view>({"sum", "mean", "largest"}); }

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

// x. Gives the k largest values along the axis, falling, and their indices.
struct TopK {
  static constexpr std::string_view kName = "TopK";
  Index axis = 1;
  Index k = 1;
  bool lower_first = false;    // Of two indices whose values tie.
  bool exact_indices = false;  // Refuses an axis of more than kMaxExactInteger values.
  Formulas formulas;           // One that replaces `k`, or none.

  static constexpr auto fields() {
    return std::tuple{field("axis", &TopK::axis), field("k", &TopK::k), field("lower_first", &TopK::lower_first),
                      field("exact_indices", &TopK::exact_indices), field("formulas", &TopK::formulas)};
  }
};

// x, [a blob whose shape to take]. Without that, `count` axes from `axis` on become `sizes`,
// where 0 copies the size at that position and -1 takes what is left.
struct Reshape {
  static constexpr std::string_view kName = "Reshape";
  Index axis = 0;
  Index count = 0;
  Shape sizes;
  Formulas formulas;  // If there are any, they give the whole shape.

  static constexpr auto fields() {
    return std::tuple{field("axis", &Reshape::axis), field("count", &Reshape::count), field("sizes", &Reshape::sizes),
                      field("formulas", &Reshape::formulas)};
  }
};

// x. Repeats it along its axes of size 1, up to the size that each axis's formula gives.
struct Expand {
  static constexpr std::string_view kName = "Expand";
  Formulas formulas;

  static constexpr auto fields() { return std::tuple{field("formulas", &Expand::formulas)}; }
};

// x. Takes `count` positions on the axis, `step` apart from `first` on. The step may be negative.
struct Slice {
  static constexpr std::string_view kName = "Slice";
  Index axis = 0;
  Formula first;
  Formula count;
  Index step = 1;

  static constexpr auto fields() {
    return std::tuple{field("axis", &Slice::axis), field("first", &Slice::first), field("count", &Slice::count),
                      field("step", &Slice::step)};
  }
};

// Only blobs whose sizes to read. Gives a vector of the formulas' values, none of which may pass kMaxExactInteger.
struct Sizes {
  static constexpr std::string_view kName = "Sizes";
  Formulas formulas;

  static constexpr auto fields() { return std::tuple{field("formulas", &Sizes::formulas)}; }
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
  Formulas formulas;  // If there are any, they give `before` and then `after`.

  static constexpr auto fields() {
    return std::tuple{field("axis", &Pad::axis), field("before", &Pad::before), field("after", &Pad::after),
                      field("mode", &Pad::mode), field("value", &Pad::value),   field("formulas", &Pad::formulas)};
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
  Formulas formulas;  // Two that replace `size`, or none.

  static constexpr auto fields() {
    return std::tuple{field("size", &Scatter::size), field("zoom", &Scatter::zoom), field("trim", &Scatter::trim),
                      field("formulas", &Scatter::formulas)};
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

// Boxes (N x B x 4), scores (N x classes x B). Takes each class's boxes by falling score, and drops those that overlap
// an earlier one by more than `overlap`. Gives a row of item, class and box for each that is left.
struct SuppressBoxes {
  static constexpr std::string_view kName = "SuppressBoxes";
  Index most = 0;  // For each item and class.
  float overlap = 0;
  float threshold = 0;   // A score must be above it.
  bool centred = false;  // A box is a centre and a size, rather than two opposite corners.
  Formulas formulas;     // One that replaces `most`, or none.

  static constexpr auto fields() {
    return std::tuple{field("most", &SuppressBoxes::most), field("overlap", &SuppressBoxes::overlap),
                      field("threshold", &SuppressBoxes::threshold), field("centred", &SuppressBoxes::centred),
                      field("formulas", &SuppressBoxes::formulas)};
  }
};

enum class Cell { kTanh, kLstm, kGru, kGruResetFirst };
constexpr auto names(Cell) { return std::to_array<std::string_view>({"tanh", "lstm", "gru", "gru_reset_first"}); }

// What each step adds to its gates (T x N x gates), markers (T x N) that multiply the previous state, weights for that
// state (gates x H), [the first states (1 x N x H)]. Gives every step's hidden state (T x N x H), then the last states.
// A tanh cell has H gates and a hidden state. An LSTM has 4 * H (input, forget, output, candidate) and a memory too.
// A GRU has 4 * H: update, reset, and two whose sum is the candidate once the reset has scaled the second. If the reset
// comes first, it scales the state that the candidate's weights meet, and there are 3 * H.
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
                              op::FilterGradient, op::PoolGradient, op::LrnGradient, op::Custom, op::BatchMatMul,
                              op::Standardize, op::Expand, op::Slice, op::Sizes, op::SuppressBoxes, op::SelectBoxes>;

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
