#pragma once

#include "graph/builder.h"

// The compositions that compare scores with the right classes.
namespace netc {

// The right classes, along an axis of the scores.
struct Labels {
  Labels(Builder& build, ValueId scores, ValueId classes, Index class_axis);

  // The score of each label's class.
  ValueId pick(Builder& build, ValueId scores) const { return build.sum(build.multiply(scores, one_hot), {axis}); }

  // 1 for each label whose class is among the best `top_k`, else 0. A class that ties with it ranks before it.
  ValueId hits(Builder& build, ValueId scores, Index top_k) const;

  Index axis;
  ValueId values = 0;  // Shaped like the scores, with a size of 1 on the axis.
  ValueId one_hot = 0;
};

}  // namespace netc
