#include "reference/custom.h"

#include <algorithm>

#include "base/error.h"
#include "netc/custom_layer.h"
#include "reference/compute.h"

namespace netc::reference {

void run_custom(const op::Custom& op, Inputs inputs, std::span<Tensor> outputs) {
  for (Tensor& output : outputs) std::ranges::fill(output.writable(), 0.0F);
  Outputs tops(outputs.begin(), outputs.end());
  op.code->forward(inputs, tops);
  for (std::size_t i = 0; i < tops.size(); ++i) {  // The code may have put a tensor of its own in a top's place.
    if (tops[i].shape() != outputs[i].shape() || !tops[i].has_values()) {
      fail(ErrorKind::kModel, "its forward function gives {} for top {}, where its shape rule gives {}",
           tops[i].has_values() ? to_string(tops[i].shape()) : "nothing", i, to_string(outputs[i].shape()));
    }
    if (tops[i].data() != outputs[i].data()) std::ranges::copy(tops[i].values(), outputs[i].writable().begin());
  }
}

Outputs compute(const op::Custom& op, Inputs inputs, Shapes shapes) {
  Outputs outputs(shapes.size());
  std::ranges::transform(shapes, outputs.begin(), Tensor::uninitialized);
  run_custom(op, inputs, outputs);
  return outputs;
}

}  // namespace netc::reference
