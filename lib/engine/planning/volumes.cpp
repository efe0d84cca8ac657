#include "planning/volumes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "graph/builder.h"
#include "planning/phases.h"

namespace netc {
namespace {

// Items x channels x depth x height x width.
Shape five_axes(const Shape& shape, Index channel_axis) {
  Shape sizes(shape.begin() + channel_axis, shape.end());
  sizes.insert(sizes.begin() + 1, 4 - sizes.size(), 1);
  sizes.insert(sizes.begin(), element_count(shape, 0, channel_axis));
  return sizes;
}

// Each depth of each item as an image, if the strides allow it.
std::optional<View> slices_of(const View& volumes) {
  const Shape& shape = volumes.shape;
  return volumes.transposed({0, 2, 1, 3, 4}).reshaped({shape[0] * shape[2], shape[1], shape[3], shape[4]});
}

View new_volumes(Placer& placer, const Shape& shape) {
  check_shape(shape);
  return placer.new_channels_last({shape[0] * shape[2], shape[1], shape[3], shape[4]})
      .reshaped({shape[0], shape[2], shape[1], shape[3], shape[4]})
      ->transposed({0, 2, 1, 3, 4});
}

// For each of `depths` outputs, an image whose channels run over groups, then taps, then the group's own channels.
View stack_depths(Placer& placer, const View& x, const WindowAxis& reach, Index depths, Index groups) {
  if (reach.taps == 1 && reach.stride == 1 && reach.pad == 0 && depths == x.shape[2]) {
    if (const std::optional<View> images = slices_of(x)) return *images;
  }
  const auto by_group = [&](const View& view) {
    return *view.reshaped({view.shape[0], groups, view.shape[1] / groups, view.shape[2], view.shape[3], view.shape[4]});
  };
  const Index channels = x.shape[1] / groups;
  const View stacked = new_volumes(placer, {x.shape[0], x.shape[1] * reach.taps, depths, x.shape[3], x.shape[4]});
  const View zeros = placer.add_constant(Tensor::filled({channels}, 0));
  const auto clear = [&](const View& place) { placer.copy({zeros.buffer, 0, place.shape, {0, 0, 1, 0, 0, 0}}, place); };
  for (Index tap = 0; tap < reach.taps; ++tap) {
    const View place = by_group(stacked).sliced(2, tap * channels, channels);
    const Index first = reach.first(0) + tap * reach.dilation;
    const Range inside = reach.outputs_inside(tap, depths, x.shape[2]);
    clear(place.sliced(3, 0, inside.begin));
    placer.copy(by_group(x).sliced(3, first + inside.begin * reach.stride, inside.size(), reach.stride),
                place.sliced(3, inside.begin, inside.size()));
    clear(place.sliced(3, inside.end, depths - inside.end));
  }
  return *slices_of(stacked);
}

// The weights for such images, of these taps along the depth. A tap of -1 gives zeros.
Tensor stack_weights(const Convolution& conv, const Volume& volume, const std::vector<Index>& taps) {
  const Shape& shape = conv.weights.shape();
  const Index count = std::ssize(taps);
  // Either way, the weights are blocks x the inputs of a group x filters x depth x plane.
  const Index blocks = volume.transposed ? conv.groups : shape[0];
  const Index filters = volume.transposed ? shape[1] : 1;
  const Index rows = shape[0] * shape[1] / blocks;
  const Index plane = conv.taps();
  Tensor result = Tensor::filled({shape[0] * (volume.transposed ? count : 1),
                                  volume.transposed ? filters : rows * count, conv.y.taps, conv.x.taps},
                                 0);
  float* next = result.writable().data();
  for (Index block = 0; block < blocks; ++block) {
    for (const Index tap : taps) {
      for (Index row = block * rows; row < (block + 1) * rows; ++row, next += plane) {
        if (tap >= 0) std::copy_n(conv.weights.data() + (row * volume.depth.taps + tap) * plane, plane, next);
      }
    }
  }
  return result;
}

}  // namespace

View as_volumes(Placer& placer, ValueId value, Index channel_axis) {
  const Shape shape = five_axes(placer.graph().shape(value), channel_axis);
  const std::optional<View> in_place = placer.view(value).reshaped(shape);
  return in_place ? *in_place : *placer.plain(value).reshaped(shape);
}

View depths_as_images(Placer& placer, const View& volumes) {
  return stack_depths(placer, volumes, {}, volumes.shape[2], 1);
}

View emit_on_volumes(Placer& placer, Convolution conv, const Volume& volume, ValueId x, std::optional<ValueId> residual,
                     Index multiply_adds) {
  const View input = as_volumes(placer, x, volume.channel_axis);
  const View sums = new_volumes(placer, five_axes(volume.output, volume.channel_axis));
  const Index depths = sums.shape[2];
  const Index phases = volume.transposed ? std::min(volume.depth.stride, depths) : 1;
  const Convolution whole = conv;
  for (Index first = 0; first < phases; ++first) {
    const StridePhase phase = volume.transposed ? phase_of(volume.depth, depths, first)
                                                : StridePhase{volume.depth, depths, axis_range(0, volume.depth.taps)};
    const std::string form = fmt::format("depths {} {} {}", volume.transposed, conv.groups, fmt::join(phase.taps, ","));
    conv.weights = placer.weights().get(whole.weights, form, [&] { return stack_weights(whole, volume, phase.taps); });
    const View place = sums.sliced(2, first, phase.outputs, phases);
    const View result = phases == 1 ? place : new_volumes(placer, place.shape);
    ConvolutionViews views{stack_depths(placer, input, phase.reach, phase.outputs, conv.groups), *slices_of(result)};
    if (residual)
      views.residual =
          placer.channels_last(depths_as_images(placer, as_volumes(placer, *residual, volume.channel_axis)));
    if (volume.transposed) {
      placer.emit_transposed(conv, {placer.channels_last(views.x), views.output}, multiply_adds / phases);
    } else {
      placer.emit_convolution(conv, views, multiply_adds);
    }
    placer.copy(result, place);
  }
  return *sums.reshaped(volume.output);
}

}  // namespace netc
