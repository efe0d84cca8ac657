#include "cpu/kernels/panels.h"

#include "cpu/simd/plane.h"

namespace netc::cpu {

std::vector<Panel> cut_into_panels(const Convolution& conv, Index most_vectors, const Machine& machine) {
  const Range vectors{0, machine.vectors(conv.group_outputs())};
  const Index count = ceil_div(vectors.size(), most_vectors);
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

void pack_panel(const Convolution& conv, const Panel& panel, Range inputs, float* packed) {
  const Index taps = conv.taps();
  if (panel.columns < panel.width) std::fill_n(packed, taps * inputs.size() * panel.width, 0.0F);
  const bool is_matrix = conv.weights.shape().size() == 2;
  const Index output_stride = is_matrix ? 1 : conv.group_inputs() * taps;
  const Index input_stride = is_matrix ? conv.output.channels : taps;
  const float* weights = conv.weights.data() + panel.first * output_stride + inputs.begin * input_stride;
  if (taps == 1) {
    simd::copy_plane({weights, input_stride, output_stride}, {packed, panel.width}, {inputs.size(), panel.columns});
    return;
  }
  for (Index i = 0; i < inputs.size(); ++i) {
    simd::copy_plane({weights + i * input_stride, 1, output_stride},
                     {packed + i * panel.width, inputs.size() * panel.width}, {taps, panel.columns});
  }
}

Tensor pack_panels(const Convolution& conv, const std::vector<Panel>& panels, ThreadPool& pool) {
  const Index depth = conv.taps() * conv.group_inputs();
  Tensor packed = Tensor::uninitialized({depth * total_width(panels)});
  pool.for_each(std::ssize(panels), [&](Index i) {
    pack_panel(conv, panels[i], {0, conv.group_inputs()}, packed.writable().data() + depth * panels[i].start);
  });
  return packed;
}

Tensor pair_depths(const Tensor& packed, const Panel& panel, Index width) {
  const Index pairs = packed.size() / panel.width / 2;
  Tensor paired = Tensor::filled({pairs, width}, 0);
  for (Index pair = 0; pair < pairs; ++pair) {
    simd::copy_plane({packed.data() + 2 * pair * panel.width, panel.width},
                     {paired.writable().data() + pair * width, 1, 2}, {2, panel.columns});
  }
  return paired;
}

}  // namespace netc::cpu
