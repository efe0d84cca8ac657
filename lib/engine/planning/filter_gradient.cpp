#include "planning/filter_gradient.h"

#include "planning/volumes.h"

namespace netc {

bool lower_filter_gradient(Placer& placer, const Node& node, const op::FilterGradient& op,
                           const std::function<View(const FilterGradient&)>& emit) {
  const Index axes = std::ssize(op.kernel);
  if (axes > 3) return false;
  const auto reach = [&](Index from_end) {
    const Index axis = axes - from_end;
    return axis < 0 ? WindowAxis{} : WindowAxis{op.kernel[axis], op.strides[axis], op.pads[axis], op.dilations[axis]};
  };
  const auto emit_images = [&](const View& wide, const View& narrow) {
    return emit({wide, narrow, reach(2), reach(1), op.groups, placer.expects_zeros(node.inputs[0]),
                 placer.expects_zeros(node.inputs[1])});
  };
  const ValueId output = node.outputs[0];
  const Shape& shape = placer.graph().shape(output);
  if (axes == 2 && placer.graph().shape(node.inputs[0]).size() == 4) {
    placer.bind(output,
                *emit_images(placer.view(node.inputs[0]), placer.channels_last(node.inputs[1])).reshaped(shape));
    return true;
  }

  const Index channel_axis = std::ssize(placer.graph().shape(node.inputs[0])) - axes - 1;
  const View wide = as_volumes(placer, node.inputs[0], channel_axis);
  const View narrow = as_volumes(placer, node.inputs[1], channel_axis);
  const WindowAxis deep = reach(3);
  const Shape tap_shape{shape[0] * shape[1], 1, reach(2).taps * reach(1).taps};
  const auto emit_tap = [&](Index tap) {
    const Index shift = tap * deep.dilation - deep.pad;
    const Range depths = deep.outputs_inside(tap, narrow.shape[2], wide.shape[2]);
    if (depths.size() <= 0) return placer.add_constant(Tensor::filled(tap_shape, 0));
    const View x =
        depths_as_images(placer, wide.sliced(2, shift + depths.begin * deep.stride, depths.size(), deep.stride));
    return emit_images(x,
                       placer.channels_last(depths_as_images(placer, narrow.sliced(2, depths.begin, depths.size()))));
  };
  if (deep.taps == 1) {
    placer.bind(output, *emit_tap(0).reshaped(shape));
    return true;
  }
  const View whole = *placer.plain_output(output).reshaped({tap_shape[0], deep.taps, tap_shape[2]});
  for (Index tap = 0; tap < deep.taps; ++tap) placer.copy(*emit_tap(tap).reshaped(tap_shape), whole.sliced(1, tap, 1));
  return true;
}

}  // namespace netc
