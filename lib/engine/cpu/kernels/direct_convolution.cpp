#include "cpu/kernels/direct_convolution.h"

#include <fmt/core.h>

namespace netc::cpu {

DirectConvolution::DirectConvolution(const Convolution& conv, const Machine& machine, std::vector<Panel> panels,
                                     const Form& form)
    : conv_(conv),
      machine_(machine),
      panels_(std::move(panels)),
      group_stride_(form.group_stride),
      piece_pixels_(form.piece_pixels),
      partial_floats_(form.sums_in_stages ? kMostBlockPixels * panels_[0].width : 0) {
  traits_ = {.name = fmt::format("{}{} {}x{}{}", conv.groups > 1 ? "grouped " : "", form.name, conv.y.taps, conv.x.taps,
                                 name_suffix(conv.input.type)),
             .cycles = form.estimate.cycles,
             .weight_bytes = form.estimate.weight_bytes,
             .parts = std::ssize(panels_),
             .step_pieces = ceil_div(conv.output.width, piece_pixels_),
             .least_pixels = form.estimate.weight_bytes > machine.l2_bytes / 2 ? 192 : 48,
             .rows = conv.y,
             .overwritable = conv.post_ops.residual ? 1 : -1};
}

Index DirectConvolution::prepare(Index images, Index rows) {
  for_each_row({{0, images}, {0, rows}}, [&](Index image, Index y) {
    for (Index x = 0; x < conv_.output.width; ++x)
      windows_.push_back(conv_.input.offset(image, y * conv_.y.stride, x * conv_.x.stride));
  });
  const std::size_t pixels = windows_.size();
  windows_.resize(2 * pixels);
  std::copy_n(windows_.begin(), pixels, windows_.rbegin());
  return Scratch::bytes<float>(partial_floats_);
}

void DirectConvolution::run(std::span<const Image> inputs, const Image& output, const Tile& tile,
                            Scratch scratch) const {
  const Image& input = inputs[0];
  const Range pieces{tile.pieces_before,
                     tile.images.size() * tile.rows.size() * traits_.step_pieces - tile.pieces_after};
  const Range input_rows = conv_.y.inputs(tile.rows, input.height);
  Work work{.output = output.at(tile.images.begin, tile.rows.begin),
            .residual = conv_.post_ops.residual ? inputs[1].at(tile.images.begin, tile.rows.begin) : nullptr,
            .residual_stride = conv_.post_ops.residual ? inputs[1].pixel_stride : 0,
            .partial_sums = scratch.take<float>(partial_floats_),
            .scratch = scratch,
            .tile = tile,
            .direction = tile.backwards ? -1 : 1};
  const Index blocks = ceil_div(pieces.size(), kMostBlockPixels / piece_pixels_);
  const Index group_panels = std::ssize(panels_) / conv_.groups;
  for (Index first = tile.parts.begin; first < tile.parts.end;) {
    const Index group = panels_[first].group;
    const Index end = std::min(tile.parts.end, (group + 1) * group_panels);
    work.input = input.at(tile.images.begin, input_rows.begin) + group * group_stride_;
    start_group(work, tile.images.size(), input_rows.size());
    for (Index block = 0; block < blocks; ++block) {
      const Range pixels = pixels_of(pieces.piece(tile.in_turn(block, blocks), blocks));
      for (Index i = first; i < end; ++i) multiply(work, panels_[i], pixels);
    }
    first = end;
  }
}

Range DirectConvolution::pixels_of(Range pieces) const {
  const auto first_pixel = [&](Index piece) {
    return piece / traits_.step_pieces * conv_.output.width + piece % traits_.step_pieces * piece_pixels_;
  };
  return {first_pixel(pieces.begin), first_pixel(pieces.end)};
}

simd::Sums DirectConvolution::sums(const Work& work, const Panel& panel, Range pixels, bool is_first,
                                   bool is_last) const {
  simd::Sums result{panel.width, work.partial_sums, panel.width, work.partial_sums, panel.width};
  if (is_first) {
    result.start = conv_.post_ops.bias.data() + panel.first;
    result.start_stride = 0;
  }
  if (!is_last) return result;
  const Index first_pixel = work.first_of(pixels);
  result.columns = panel.columns;
  result.output = work.output + first_pixel * conv_.output.pixel_stride + panel.first;
  result.output_stride = work.direction * conv_.output.pixel_stride;
  if (work.residual != nullptr) result.residual = work.residual + first_pixel * work.residual_stride + panel.first;
  result.residual_stride = work.direction * work.residual_stride;
  constexpr Index kPixelsAhead = 64;
  if (work.tile.ends_chain && machine_.streams(conv_.output)) result.rows_ahead = kPixelsAhead;
  result.activation = activation_of(conv_.post_ops, panel.first);
  return result;
}

}  // namespace netc::cpu
