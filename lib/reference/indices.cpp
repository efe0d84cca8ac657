#include "graph/ports.h"
#include "reference/compute.h"
#include "reference/positions.h"
#include "reference/walk.h"

namespace netc::reference {

Outputs compute(const op::Scatter& /*op*/, Inputs inputs, Shapes shapes) {
  const Index from = element_count(inputs[0].shape(), 2, 4);
  const Index to = element_count(shapes[0], 2, 4);
  Tensor output = Tensor::filled(shapes[0], 0);
  float* planes = output.writable().data();
  for (Index i = 0, count = inputs[0].size(); i < count; ++i) {
    const double position = inputs[1].data()[i];
    if (!is_position(position, to)) fail_for_position(position, shapes[0]);
    planes[i / from * to + static_cast<Index>(position)] = inputs[0].data()[i];
  }
  return {output};
}

Outputs compute(const op::Positions& op, Inputs /*inputs*/, Shapes shapes) {
  const AroundAxis around(shapes[0], op.axis);
  Tensor output = Tensor::uninitialized(shapes[0]);
  Index i = 0;
  for (float& value : output.writable()) value = static_cast<float>(i++ / around.inner % around.size);
  return {output};
}

Outputs compute(const op::Sizes& op, Inputs inputs, Shapes shapes) {
  const std::vector<Shape> sources = shapes_of(inputs);
  return {Tensor(shapes[0],
                 map_each(op.formulas, [&](const Formula& each) { return static_cast<float>(each.value(sources)); }))};
}

Outputs compute(const op::NonZero& /*op*/, Inputs inputs, Shapes shapes) {
  std::vector<float> indices;
  for (Index i = 0; i < shapes[0][0]; ++i) {
    if (inputs[0].data()[i] != 0) indices.push_back(static_cast<float>(i));
  }
  return {Tensor({std::ssize(indices)}, indices)};
}

}  // namespace netc::reference
