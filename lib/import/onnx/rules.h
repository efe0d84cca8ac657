#pragma once

#include <string_view>
#include <vector>

#include "onnx_import/call.h"

namespace netc::onnx_import {

// How one of ONNX's operators is lowered.
struct Rule {
  static constexpr Index kAll = kMaxElements;

  std::string_view type;
  void (*lower)(Call&);
  Index moved_inputs = 0;    // So many leading inputs have their values only moved about, and so may stay symbolic.
  bool moves_third = false;  // So has input 2, which pads or replaces some of the first.
};

using Rules = std::vector<Rule>;

// One for each file of operators/.
Rules activation_rules();
Rules arithmetic_rules();
Rules constant_rules();
Rules convolution_rules();
Rules grid_rules();
Rules index_rules();
Rules movement_rules();
Rules normalization_rules();
Rules pooling_rules();
Rules product_rules();
Rules recurrent_rules();
Rules reduction_rules();
Rules resizing_rules();

// Computes arithmetic on a few sizes or integers at once, and exactly. Returns false for any other node.
bool calculate_sizes(Call& call);

// What the operators share.
ValueId matrix_product(Call& call, ValueId a, ValueId b);
// `remainder` has the sign of x, or of y.
ValueId remainder_of(Call& call, ValueId x, ValueId y, bool has_sign_of_y);
// x / y, rounded down or else towards 0, without the error of a division.
ValueId whole_quotient(Call& call, ValueId x, ValueId y, bool rounds_down);
// `coordinates` has a blob of indices for each of the leading axes. Gives their positions when those axes are joined.
ValueId joined_indices(Call& call, const Values& coordinates, const Sizes& sizes);
// From a Pool's mask, the positions in all of its input, which has these sizes.
ValueId indices_from_mask(Call& call, ValueId mask, const Sizes& images);
// Counted from the front, and each only once.
Shape resolve_axes(Shape axes, Index rank);

}  // namespace netc::onnx_import
