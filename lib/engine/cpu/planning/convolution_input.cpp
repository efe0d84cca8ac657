#include "cpu/planning/convolution_input.h"

#include <fmt/core.h>

#include <algorithm>

#include "cpu/kernels/int16.h"
#include "cpu/kernels/pointwise.h"
#include "cpu/kernels/spatial.h"

namespace netc::cpu {
namespace {

// The input that the convolution reads, padding included, with each block of so many rows and columns as one pixel.
Layout blocked_input(const Convolution& conv, Index rows = 1, Index columns = 1) {
  const auto side = [&](const WindowAxis& reach, Index outputs, Index block) {
    return ceil_div((outputs - 1) * reach.stride + reach.extent(), block);
  };
  return {conv.input.images, side(conv.y, conv.output.height, rows), side(conv.x, conv.output.width, columns),
          conv.input.channels * rows * columns};
}

bool needs_padding(const Convolution& conv) {
  const Layout needed = blocked_input(conv);
  return conv.y.pad != 0 || conv.x.pad != 0 || needed.height > conv.input.height || needed.width > conv.input.width;
}

bool has_plane_windows(const Convolution& conv) {
  return conv.input.pixel_stride == 1 && conv.x.stride == 1 && !needs_padding(conv);
}

bool suits_blocks(const Convolution& conv) {
  return conv.groups == 1 && conv.y.stride > 1 && conv.y.stride == conv.x.stride && conv.y.taps == conv.x.taps &&
         conv.y.taps > 2 * conv.y.stride && conv.y.dilation == 1 && conv.x.dilation == 1;
}

Tensor weights_in_blocks(const Convolution& conv) {
  const Index block = conv.y.stride;
  const Index taps = ceil_div(conv.y.taps, block);
  const Index inputs = conv.input.channels;
  Tensor result = Tensor::filled({conv.output.channels, block * block * inputs, taps, taps}, 0);
  const float* weight = conv.weights.data();
  for (Index filter = 0; filter < conv.output.channels * inputs; ++filter) {
    for (Index y = 0; y < conv.y.taps; ++y) {
      for (Index x = 0; x < conv.x.taps; ++x) {
        const Index channel = ((filter / inputs * block + y % block) * inputs + filter % inputs) * block + x % block;
        result.writable()[(channel * taps + y / block) * taps + x / block] = *weight++;
      }
    }
  }
  return result;
}

Operand emit_pad(Planner& planner, Convolution& conv, const View& x, Index rows, Index columns, bool planar) {
  const Layout size = blocked_input(conv, rows, columns);
  const Shape shape{size.images, size.channels, size.height, size.width};
  check_shape(shape);
  const Operand padded = as_images(planar ? planner.new_planar_rows(shape) : planner.new_channels_last(shape));
  const Operand input = as_images(x);
  planner.emit(make_pad({rows, rows, std::exchange(conv.y.pad, 0)}, {columns, columns, std::exchange(conv.x.pad, 0)},
                        input.layout, padded.layout, planner.machine()),
               {input}, padded);
  return padded;
}

// Takes the padding from a convolution's axis, and the stride too if there is one tap.
WindowAxis take_sampling(WindowAxis& reach) {
  return {1, reach.taps == 1 ? std::exchange(reach.stride, 1) : 1, std::exchange(reach.pad, 0)};
}

}  // namespace

Operand padded_input(Planner& planner, Convolution& conv, const View& x) {
  const bool planar = has_few_planes(conv);
  return needs_padding(conv) ? emit_pad(planner, conv, x, 1, 1, planar)
                             : as_images(planar ? x : planner.channels_last(x));
}

Operand quantized_input(Planner& planner, Convolution& conv, const View& x) {
  const Operand input = as_images(planner.channels_last(x));
  const WindowAxis down = take_sampling(conv.y);
  const WindowAxis across = take_sampling(conv.x);
  const Layout size = blocked_input(conv);
  const Shape words{size.images, size.height, size.width, conv.groups * Segments(conv.group_inputs()).all_words()};
  check_shape(words);
  Operand quantized = as_nested(planner.new_plain(words));
  quantized.layout.channels = size.channels;
  quantized.layout.type = NumberType::kInt16;
  conv.input = quantized.layout;
  conv.filled_rows = down.outputs_inside(0, conv.input.height, input.layout.height);
  planner.emit(make_quantize(down, across, conv, input.layout, planner.machine()), {input}, quantized);
  return quantized;
}

Index quantized_pixels(const Convolution& conv) {
  return conv.taps() == 1 ? conv.output.pixels() : blocked_input(conv).pixels();
}

Operand planes_input(Planner& planner, Convolution& conv, const View& x) {
  return has_plane_windows(conv) ? as_images(x) : emit_pad(planner, conv, x, 1, conv.x.stride, true);
}

double planes_cycles(const Convolution& conv, const Machine& machine) {
  if (has_plane_windows(conv)) return 0;
  constexpr double kRowCycles = 100;
  const Layout padded = blocked_input(conv);
  constexpr double kNeverCycles = 1e30;  // For a copy past the limit, whose counts a huge dilation could overflow.
  if (padded.height > kMaxElements / padded.width / std::max<Index>(padded.images * padded.channels, 1))
    return kNeverCycles;
  const double rows = static_cast<double>(padded.images * padded.height * conv.x.stride) * kRowCycles;
  if (conv.input.pixel_stride != 1) return rows + transposing_cycles(padded.pixels(), padded.channels, machine);
  // A copy has no arithmetic to hide the wait for a large input.
  return rows + (machine.streams(conv.input)
                     ? static_cast<double>(padded.bytes()) / Machine::kMemoryBytesPerCycle
                     : 2 * static_cast<double>(machine.vectors(padded.pixels() * padded.channels)));
}

Operand unstrided_input(Planner& planner, Convolution& conv, const View& x) {
  if (!suits_blocks(conv)) return as_images(planner.channels_last(x));
  const Operand blocks = emit_pad(planner, conv, x, conv.y.stride, conv.x.stride, false);
  conv.weights = planner.weights().get(conv.weights, fmt::format("blocks {}", conv.y.stride),
                                       [&] { return weights_in_blocks(conv); });
  conv = unstrided(std::move(conv));
  return blocks;
}

Convolution unstrided(Convolution conv) {
  if (!suits_blocks(conv)) return conv;
  conv.has_tap = [block = conv.y.stride, taps = conv.y.taps, row = conv.input.channels * conv.y.stride](
                     Index y, Index x, Index input) {
    return y * block + input / row < taps && x * block + input % block < taps;
  };
  conv.input = blocked_input(conv, conv.y.stride, conv.x.stride);
  conv.y = conv.x = {ceil_div(conv.y.taps, conv.y.stride)};
  return conv;
}

}  // namespace netc::cpu
