#include "opencl/planning/weights.h"

#include <array>
#include <bit>

#include "base/half.h"
#include "opencl/planning/methods.h"
#include "planning/winograd.h"

namespace netc::opencl {
namespace {

// Calls body(panel, input, taps), where `taps` holds taps x width weights, with zeros past the group's last output.
template <class Body>
void for_each_input(const Convolution& conv, const Packing& packing, const Body& body) {
  const Index taps = conv.taps();
  const bool is_matrix = conv.weights.shape().size() == 2;
  const Index output_stride = is_matrix ? 1 : conv.group_inputs() * taps;
  const Index input_stride = is_matrix ? conv.output.channels : taps;
  for (Index panel = 0; panel < conv.groups * packing.panels; ++panel) {
    const Index first = panel % packing.panels * packing.width;
    const Index columns = std::min(packing.width, conv.group_outputs() - first);
    const float* weights =
        conv.weights.data() + (panel / packing.panels * conv.group_outputs() + first) * output_stride;
    std::vector<float> rows(taps * packing.width);
    for (Index input = 0; input < conv.group_inputs(); ++input, weights += input_stride) {
      for (Index tap = 0; tap < taps; ++tap) {
        for (Index i = 0; i < columns; ++i) rows[tap * packing.width + i] = weights[i * output_stride + tap];
      }
      body(panel, input, rows.data());
    }
  }
}

// Sets `to` to the sum of `factors` times rows of `from`, which lie `stride` apart.
void combine_rows(std::span<const float> factors, const float* from, Index stride, std::span<float> to) {
  std::ranges::fill(to, 0.0F);
  for (const float factor : factors) {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
    from += stride;
  }
}

}  // namespace

Tensor pack_weights(const Convolution& conv, const Packing& packing) {
  Tensor packed = Tensor::filled({conv.groups * packing.panels, packing.depth, packing.width}, 0);
  float* const rows = packed.writable().data();
  for_each_input(conv, packing, [&](Index panel, Index input, const float* taps) {
    for (Index tap = 0; tap < conv.taps(); ++tap) {
      const Index row = panel * packing.depth + tap * conv.group_inputs() + input;
      std::copy_n(taps + tap * packing.width, packing.width, rows + row * packing.width);
    }
  });
  return packed;
}

Tensor pack_winograd_weights(const Convolution& conv, int span, const Packing& packing) {
  const Index kernel = conv.y.taps;
  const Index width = packing.width;
  const std::vector<float> matrix = winograd_weight_matrix(span, static_cast<int>(kernel));
  const auto factors = [&](Index row) { return std::span(matrix).subspan(row * kernel, kernel); };
  const Index panels = conv.groups * packing.panels;
  Tensor packed = Tensor::filled({plane_count(span), panels, packing.depth, width}, 0);
  const std::span<float> planes = packed.writable();
  std::vector<float> line(kernel * width);
  for_each_input(conv, packing, [&](Index panel, Index input, const float* taps) {
    std::ranges::fill(planes.subspan(((span * span * panels + panel) * packing.depth + input) * width, width), 1.0F);
    for (Index y = 0; y < span; ++y) {
      combine_rows(factors(y), taps, kernel * width, line);
      for (Index x = 0; x < span; ++x) {
        const Index row = ((y * span + x) * panels + panel) * packing.depth + input;
        combine_rows(factors(x), line.data(), width, planes.subspan(row * width, width));
      }
    }
  });
  return packed;
}

Tensor pack_depthwise_weights(const Convolution& conv, Index width) {
  Convolution as_one_input = conv;
  as_one_input.groups = as_one_input.input.channels = 1;
  return pack_weights(as_one_input, {1, conv.taps(), width});
}

Tensor to_halves(const Tensor& values) {
  Tensor halves = Tensor::uninitialized({values.size() / 2});
  const float* next = values.data();
  for (float& pair : halves.writable()) {
    pair = std::bit_cast<float>(std::array{float_to_half(next[0]), float_to_half(next[1])});
    next += 2;
  }
  return halves;
}

}  // namespace netc::opencl
