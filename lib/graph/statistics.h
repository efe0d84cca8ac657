#pragma once

#include "graph/builder.h"

// The compositions that normalisations share.
namespace netc {

// A function of x and of y, which has a value for each channel. A vector has one channel.
ValueId per_channel(Builder& build, ValueId x, Function function, ValueId y, float alpha = 1);

// x less its mean over the axes.
ValueId centre(Builder& build, ValueId x, const Shape& axes);

// (x - mean) / sqrt(variance + epsilon), with x's own statistics over the axes.
ValueId standardize_over(Builder& build, ValueId x, const Shape& axes, float epsilon);
// The same for each channel, over all other axes.
ValueId standardize_by_batch(Builder& build, ValueId x, float epsilon);

// These hold a value for each channel.
struct Statistics {
  ValueId mean;
  ValueId variance;
};

struct ScaleAndShift {
  ValueId scale;
  ValueId shift;
};

ValueId standardize(Builder& build, ValueId x, const Statistics& statistics, float epsilon);
ValueId scale_and_shift(Builder& build, ValueId x, const ScaleAndShift& weights);

}  // namespace netc
