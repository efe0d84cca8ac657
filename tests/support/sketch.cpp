#include "support/sketch.h"

#include <cmath>

#include "passes/fuse.h"

namespace netc::test {

ValueId Sketch::convolve(ValueId x, Index outputs, Index kernel, Index stride, Index groups, Index dilation) {
  const Index pad = dilation * (kernel - 1) / 2;
  return convolve(x, outputs, {kernel, kernel}, {{stride, stride}, {pad, pad}, {dilation, dilation}, groups});
}

ValueId Sketch::convolve(ValueId x, Index outputs, const Shape& kernel, const op::Filter& filter) {
  const Index inputs = build.size(x, 1) / filter.groups;
  const float bound = std::sqrt(6.0F / static_cast<float>(inputs * kernel[0] * kernel[1]));
  return build.node(op::Conv{filter}, {x, weights({outputs, inputs, kernel[0], kernel[1]}, -bound, bound),
                                       weights({outputs}, -0.1F, 0.1F)});
}

ValueId Sketch::any_activation(ValueId x) {
  switch (pick(0, 6)) {
    case 0:
      return x;
    case 1:
      return build.apply(build.apply(x, Function::kRelu, 0.1F), Function::kClip, -0.05F, 0.8F);
    case 2:
      return build.combine(x, Function::kPrelu, weights({build.size(x, 1)}), 1);
    case 3:
      return build.apply(relu(x), Function::kTanh);
    default:
      return relu(x);
  }
}

Graph Sketch::finish(const Values& outputs) {
  for (const ValueId output : outputs) graph.outputs.push_back({std::to_string(graph.outputs.size()), output});
  fuse(graph);
  return std::move(graph);
}

Graph graph_of(const Operator& op, const std::vector<Tensor>& inputs) {
  Graph graph;
  Values ids;
  for (const Tensor& input : inputs) ids.push_back(graph.add_input(std::to_string(ids.size()), input.shape()));
  for (const ValueId output : Builder(graph).outputs(op, ids))
    graph.outputs.push_back({std::to_string(output), output});
  return graph;
}

}  // namespace netc::test
