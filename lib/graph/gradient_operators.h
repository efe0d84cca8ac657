#pragma once

#include "base/shape.h"
#include "graph/fields.h"

// The gradients that no other operators give. They are described as in operators.h, but may hold an input's sizes,
// since a gradient graph is made for one size.
namespace netc::op {

// The x of a Conv, the gradient of its output. Gives the gradient of its weights. For a ConvTranspose the two change
// places, and without spatial axes it is that of a matrix of outputs x inputs.
struct FilterGradient {
  static constexpr std::string_view kName = "FilterGradient";
  Shape kernel;
  Shape strides;
  Shape pads;
  Shape dilations;
  Index groups = 1;

  static constexpr auto fields() {
    using Self = FilterGradient;
    return std::tuple{field("kernel", &Self::kernel), field("strides", &Self::strides), field("pads", &Self::pads),
                      field("dilations", &Self::dilations), field("groups", &Self::groups)};
  }
};

// The gradient of a Pool's output, [its mask]. Gives the gradient of its x: that of an average if there is no mask.
struct PoolGradient {
  static constexpr std::string_view kName = "PoolGradient";
  Shape size;  // Height and width, of x, as are the rest.
  Shape kernel;
  Shape strides;
  Shape pads;

  static constexpr auto fields() {
    using Self = PoolGradient;
    return std::tuple{field("size", &Self::size), field("kernel", &Self::kernel), field("strides", &Self::strides),
                      field("pads", &Self::pads)};
  }
};

// The gradient of an Lrn's output, its x. Gives the gradient of x.
struct LrnGradient {
  static constexpr std::string_view kName = "LrnGradient";
  Index size = 5;
  float alpha = 1;
  float beta = 0.75F;
  float k = 1;

  static constexpr auto fields() {
    using Self = LrnGradient;
    return std::tuple{field("size", &Self::size), field("alpha", &Self::alpha), field("beta", &Self::beta),
                      field("k", &Self::k)};
  }
};

template <class Op>
concept Gradient =
    std::is_same_v<Op, FilterGradient> || std::is_same_v<Op, PoolGradient> || std::is_same_v<Op, LrnGradient>;

}  // namespace netc::op
