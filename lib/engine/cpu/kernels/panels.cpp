#include "cpu/kernels/panels.h"

#include "cpu/simd/plane.h"

namespace netc::cpu {

std::vector<Panel> cut_into_panels(const Convolution& conv, Index most_vectors, const Machine& machine,
                                   Index least_in_group) {
  const Range vectors{0, machine.vectors(conv.group_outputs())};
  const Index count = std::max(ceil_div(vectors.size(), most_vectors), least_in_group);
  std::vector<Panel> panels;
  Index start = 0;
  for (Index group = 0; group < conv.groups; ++group) {
    for (Index i = 0; i < count; ++i) {
      const Range piece = vectors.piece(i, count);
      const Index first = piece.begin * machine.lanes;
      const Index width = piece.size() * machine.lanes;
      panels.push_back(
          {group, group * conv.group_outputs() + first, std::min(width, conv.group_outputs() - first), width, start});
      start += width;
    }
  }
  return panels;
}

// Threads share a small map by its panels, so an odd number of those leaves one idle.
std::vector<Panel> cut_for_threads(const Convolution& conv, const Resources& resources) {
  const Machine& machine = resources.machine;
  const Index vectors = machine.vectors(conv.group_outputs());
  const Index even = round_up(ceil_div(vectors, machine.strip_vectors), 2);
  const bool shared = resources.threads > 1 && conv.groups == 1 && vectors >= 3 * even;
  return cut_into_panels(conv, machine.strip_vectors, machine, shared ? even : 1);
}

void pack_panel(const Convolution& conv, const Panel& panel, Range inputs, float* packed) {
  const Index taps = conv.taps();
  if (panel.columns < panel.width) std::fill_n(packed, taps * inputs.size() * panel.width, 0.0F);
  const bool is_matrix = conv.weights.shape().size() == 2;
  const Index output_stride = is_matrix ? 1 : conv.group_inputs() * taps;
  const Index input_stride = is_matrix ? conv.output.channels : taps;
  const float* weights = conv.weights.data() + panel.first * output_stride + inputs.begin * input_stride;
  if (taps == 1) {  // Few filters at a time, so that each is read as a stream.
    const Index at_once = is_matrix ? panel.columns : kAlignmentFloats;
    for (Index first = 0; first < panel.columns; first += at_once) {
      simd::copy_plane({weights + first * output_stride, input_stride, output_stride}, {packed + first, panel.width},
                       {inputs.size(), std::min(at_once, panel.columns - first)});
    }
    return;
  }
  constexpr Index kInputsAtOnce = 16;  // So that their taps are sorted within the cache.
  std::vector<float> transposed(std::min(kInputsAtOnce, inputs.size()) * taps * panel.width);
  for (Index first = 0; first < inputs.size(); first += kInputsAtOnce) {
    const Index count = std::min(kInputsAtOnce, inputs.size() - first);
    simd::copy_plane({weights + first * taps, 1, output_stride}, {transposed.data(), panel.width},
                     {count * taps, panel.columns});
    for (Index tap = 0; tap < taps; ++tap) {
      simd::copy_plane({transposed.data() + tap * panel.width, taps * panel.width},
                       {packed + (tap * inputs.size() + first) * panel.width, panel.width}, {count, panel.columns});
    }
  }
}

Tensor pack_panels(const Convolution& conv, const std::vector<Panel>& panels, const Team& team) {
  const Index depth = conv.taps() * conv.group_inputs();
  Tensor packed = Tensor::uninitialized({depth * total_width(panels)});
  constexpr Index kInputsInPiece = 256;
  const Index piece = conv.taps() == 1 ? kInputsInPiece : conv.group_inputs();  // Other panels lie tap by tap.
  for_each_piece(conv, panels, piece, team, [&](const Panel& panel, Range inputs) {
    pack_panel(conv, panel, inputs, packed.writable().data() + depth * panel.start + inputs.begin * panel.width);
  });
  return packed;
}

std::vector<Panel> cut_into_paired_panels(const Convolution& conv, const Machine& machine) {
  Machine halved = machine;
  halved.lanes /= 2;
  return cut_into_panels(conv, machine.paired_vectors, halved);
}

Tensor pack_paired_panels(const Convolution& conv, const std::vector<Panel>& panels, const Team& team) {
  const Tensor packed = pack_panels(conv, panels, team);
  Tensor paired = Tensor::uninitialized(packed.shape());
  const float* from = packed.data();
  float* to = paired.writable().data();
  for (const Panel& panel : panels) {
    for (Index left = conv.taps() * conv.group_inputs(); left > 0;
         left -= 2, from += 2 * panel.width, to += 2 * panel.width) {
      simd::copy_plane({from, panel.width}, {to, 1, 2}, {2, panel.width});
    }
  }
  return paired;
}

}  // namespace netc::cpu
