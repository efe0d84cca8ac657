#include <fmt/core.h>

#include "cpu/kernels/direct_method.h"
#include "cpu/kernels/panels.h"
#include "cpu/simd/product.h"

namespace netc::cpu {
namespace {

// A sparse product waits for each segment's weights to enter the first-level cache.
constexpr double kSkippingBytesPerCycle = 16;

// A product of the pixels' windows, read in place, with panels of weights.
class DirectConvolution : public Kernel {
 public:
  DirectConvolution(Convolution convolution, bool may_skip, Resources& resources)
      : conv_(std::move(convolution)),
        machine_(resources.machine),
        method_(choose_direct_method(conv_, may_skip, machine_)),

        pixel_masks_(method_.skips ? ceil_div(conv_.group_inputs(), method_.segment_inputs) : 0),
        piece_pixels_(method_.skips ? 2 : 1),
        panels_(method_.paired ? cut_into_paired_panels(conv_, machine_)
                               : cut_into_panels(conv_, method_.panel_vectors, machine_)) {
    const Index tap_inputs = method_.paired ? 2 : 1;
    for (Index y = 0; y < conv_.y.taps; ++y) {
      for (Index x = 0; x < conv_.x.taps; ++x) {
        const Index pixel = conv_.input.offset(0, y * conv_.y.dilation, x * conv_.x.dilation);
        for (Index c = 0; c < conv_.group_inputs(); c += tap_inputs)
          taps_.push_back(pixel + c * conv_.input.channel_stride);
      }
    }
    const std::string form = fmt::format("panels {} {} {}", conv_.groups, panels_.size(), method_.paired);
    weights_ = resources.weights.get(conv_.weights, form, [&] {
      return (method_.paired ? pack_paired_panels : pack_panels)(conv_, panels_, resources.team);
    });
    const Estimate estimate = estimate_direct(conv_, may_skip, machine_);
    traits_ = {.name = fmt::format("{}{} {}x{}", conv_.groups > 1 ? "grouped " : "",
                                   method_.skips ? "zero-skipping" : "direct", conv_.y.taps, conv_.x.taps),
               .cycles = estimate.cycles,
               .weight_bytes = estimate.weight_bytes,
               .pass_cycles = method_.skips ? static_cast<double>(estimate.weight_bytes) / kSkippingBytesPerCycle : 0,
               .parts = std::ssize(panels_),
               .step_pieces = ceil_div(conv_.output.width, piece_pixels_),
               .least_pixels = estimate.weight_bytes > machine_.l2_bytes / 2 ? 192 : 48,
               .rows = conv_.y,
               .overwritable = conv_.post_ops.residual ? 1 : -1};
  }

  Index prepare(Index images, Index rows) override {
    const Index image_pixels = ((rows - 1) * conv_.y.stride + conv_.y.extent()) * conv_.input.width;
    for_each_row({{0, images}, {0, rows}}, [&](Index image, Index y) {
      if (method_.skips) {
        const Index row = y * conv_.y.stride;
        lines_.push_back(
            {conv_.input.offset(image, row, 0), (image * image_pixels + row * conv_.input.width) * pixel_masks_});
        return;
      }
      for (Index x = 0; x < conv_.output.width; ++x) {
        windows_.push_back(conv_.input.offset(image, y * conv_.y.stride, x * conv_.x.stride));
      }
    });
    const Index pixels = std::ssize(windows_);
    windows_.resize(2 * pixels);
    std::copy_n(windows_.begin(), pixels, windows_.rbegin());
    return Scratch::bytes<float>(partial_floats()) +
           Scratch::bytes<std::uint64_t>(images * image_pixels * pixel_masks_ + 2 * mask_margin());
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const override {
    const Image& input = inputs[0];
    const Range pieces{tile.pieces_before,
                       tile.images.size() * tile.rows.size() * traits_.step_pieces - tile.pieces_after};
    const Range input_rows = conv_.y.inputs(tile.rows, input.height);
    Work work{.output = output.at(tile.images.begin, tile.rows.begin),
              .residual = conv_.post_ops.residual ? inputs[1].at(tile.images.begin, tile.rows.begin) : nullptr,
              .residual_stride = conv_.post_ops.residual ? inputs[1].pixel_stride : 0,
              .partial_sums = scratch.take<float>(partial_floats()),
              .masks = scratch.take<std::uint64_t>(0) + mask_margin(),
              .direction = tile.backwards ? -1 : 1,
              .contested = tile.contested};
    const Index blocks = ceil_div(pieces.size(), kMostBlockPixels / piece_pixels_);
    const Index group_panels = std::ssize(panels_) / conv_.groups;
    for (Index first = tile.parts.begin; first < tile.parts.end;) {
      const Index group = panels_[first].group;
      const Index end = std::min(tile.parts.end, (group + 1) * group_panels);
      work.input = input.at(tile.images.begin, input_rows.begin) + group * conv_.group_inputs() * input.channel_stride;
      if (method_.skips) mark_nonzeros(work, tile.images.size(), input_rows.size());
      for (Index block = 0; block < blocks; ++block) {
        const Range block_pixels = pixels_of(pieces.piece(tile.in_turn(block, blocks), blocks));
        for (Index i = first; i < end; ++i) {
          if (method_.skips) {
            multiply_skipping(work, panels_[i], block_pixels);
          } else if (method_.paired) {
            multiply_paired(work, panels_[i], block_pixels);
          } else {
            multiply_dense(work, panels_[i], block_pixels);
          }
        }
      }
      first = end;
    }
  }

 private:
  // One tile, and one group of its input.
  struct Work {
    const float* input = nullptr;
    float* output;
    const float* residual;
    Index residual_stride;
    float* partial_sums;
    std::uint64_t* masks;  // For each input pixel, for each segment.
    Index direction;
    bool contested;

    Index first_of(Range range) const { return direction > 0 ? range.begin : range.end - 1; }
  };

  Index depth() const { return conv_.taps() * conv_.group_inputs(); }

  Index mask_margin() const { return simd::kMasksReadAhead * conv_.x.stride * pixel_masks_; }
  Index partial_floats() const { return method_.sums_in_stages ? kMostBlockPixels * panels_[0].width : 0; }

  Range pixels_of(Range pieces) const {
    const auto first_pixel = [&](Index piece) {
      return piece / traits_.step_pieces * conv_.output.width + piece % traits_.step_pieces * piece_pixels_;
    };
    return {first_pixel(pieces.begin), first_pixel(pieces.end)};
  }

  void mark_nonzeros(const Work& work, Index images, Index rows) const {
    const Layout& input = conv_.input;
    // A stride with one tap leaves pixels unread.
    const Index down = conv_.y.taps == 1 ? conv_.y.stride : 1;
    const Index across = conv_.x.taps == 1 ? conv_.x.stride : 1;
    const Index columns = ceil_div(input.width, across);
    const Index x = work.first_of({0, columns}) * across;
    const Range lines{0, ceil_div(rows, down)};
    for (Index image = 0; image < images; ++image) {
      for (Index line = 0; line < lines.end; ++line) {
        const Index y = (work.first_of(lines) + work.direction * line) * down;
        simd::mark_nonzeros({.rows = columns,
                             .depth = conv_.group_inputs(),
                             .segment_depth = method_.segment_inputs,
                             .input = work.input + input.offset(image, y, x),
                             .input_stride = work.direction * across * input.pixel_stride,
                             .masks = work.masks + ((image * rows + y) * input.width + x) * pixel_masks_,
                             .mask_stride = work.direction * across * pixel_masks_});
      }
    }
  }

  // The first block of depths starts from the bias, and the last one finishes into the output.
  simd::Sums sums(const Work& work, const Panel& panel, Range columns, Range pixels, Range depths) const {
    const Index first_pixel = work.first_of(pixels);
    const Index channel = panel.first + columns.begin;
    float* partial = work.partial_sums + columns.begin;
    simd::Sums result{columns.size(), partial, panel.width, partial, panel.width};
    if (depths.begin == 0) {
      result.start = conv_.post_ops.bias.data() + channel;
      result.start_stride = 0;
    }
    if (depths.end < depth()) {
      result.columns = machine_.whole_vectors(result.columns);
      return result;
    }
    result.output = work.output + first_pixel * conv_.output.pixel_stride + channel;
    result.output_stride = work.direction * conv_.output.pixel_stride;
    if (work.residual != nullptr) result.residual = work.residual + first_pixel * work.residual_stride + channel;
    result.residual_stride = work.direction * work.residual_stride;
    result.activation = activation_of(conv_.post_ops, channel);
    return result;
  }

  std::span<const Index> windows(const Work& work, Range pixels) const {
    return std::span(windows_).subspan(work.direction > 0 ? pixels.begin : windows_.size() - pixels.end, pixels.size());
  }

  const float* weights(const Panel& panel, Index at_depth) const {
    return weights_.data() + depth() * panel.start + at_depth * panel.width;
  }

  void multiply_dense(const Work& work, const Panel& panel, Range pixels) const {
    const Index blocks =
        method_.sums_in_stages ? ceil_div(depth() * panel.width * kFloatBytes, machine_.l2_bytes / 6) : 1;
    const Range vectors{0, panel.width / machine_.lanes};
    const Index strips = ceil_div(vectors.size(), machine_.strip_vectors);
    for (Index block = 0; block < blocks; ++block) {
      const Range depths = Range{0, depth()}.piece(block, blocks);
      for (Index strip = 0; strip < strips; ++strip) {
        const Range piece = vectors.piece(strip, strips);
        const Range columns{piece.begin * machine_.lanes, std::min(piece.end * machine_.lanes, panel.columns)};
        const Range ahead = Range{0, depths.size() * panel.width}.piece(strip, strips);
        const simd::DenseProduct product{.input = work.input,
                                         .rows = windows(work, pixels),
                                         .taps = {taps_.data() + depths.begin, taps_.data() + depths.end},
                                         .weights = weights(panel, depths.begin) + columns.begin,
                                         .weight_stride = panel.width,
                                         .lookahead = {weights(panel, depths.end) + ahead.begin, ahead.size()}};
        simd::multiply_dense(product, sums(work, panel, columns, pixels, depths));
      }
    }
  }

  void multiply_paired(const Work& work, const Panel& panel, Range pixels) const {
    const simd::DenseProduct product{.input = work.input,
                                     .rows = windows(work, pixels),
                                     .taps = taps_,
                                     .weights = weights(panel, 0),
                                     .weight_stride = 2 * panel.width,
                                     .paired = true};
    simd::multiply_dense(product, sums(work, panel, {0, panel.columns}, pixels, {0, depth()}));
  }

  void multiply_skipping(const Work& work, const Panel& panel, Range pixels) const {
    constexpr Index kLeastPixelsToPrefetch = 4;  // Fewer leave so many weights unread that fetching all would lose.
    const Index first = work.first_of(pixels);
    simd::ZeroSkippingProduct product{
        .lines = &lines_[first / conv_.output.width],
        .step = {conv_.x.stride * conv_.input.pixel_stride, conv_.x.stride * pixel_masks_},
        .line_rows = conv_.output.width,
        .first_row = first % conv_.output.width,
        .rows = pixels.size(),
        .direction = work.direction,
        .claimed_stride = work.direction * conv_.output.pixel_stride};
    Range depths;
    for (Index tap = 0; tap < conv_.taps(); ++tap) {
      const Index pixel =
          tap / conv_.x.taps * conv_.y.dilation * conv_.input.width + tap % conv_.x.taps * conv_.x.dilation;
      product.masks = work.masks + pixel * pixel_masks_;
      for (Index left = conv_.group_inputs(); left > 0; left -= method_.segment_inputs, ++product.masks) {
        depths = {depths.end, depths.end + std::min(method_.segment_inputs, left)};
        product.input = work.input + taps_[depths.begin];
        product.depth = depths.size();
        const bool claims = work.contested && depths.end < depth() && depths.end + method_.segment_inputs >= depth();
        product.claimed = claims ? work.output + first * conv_.output.pixel_stride + panel.first : nullptr;
        product.weights = weights(panel, depths.begin);
        if (pixels.size() >= kLeastPixelsToPrefetch) {
          product.lookahead = {weights(panel, depths.end), method_.segment_inputs * panel.width};
        }
        simd::multiply_skipping(product, sums(work, panel, {0, panel.columns}, pixels, depths));
      }
    }
  }

  Convolution conv_;
  Machine machine_;
  DirectMethod method_;

  Index pixel_masks_;
  Index piece_pixels_;  // Tiles never part the pixels that a sparse product pairs.
  std::vector<Panel> panels_;
  std::vector<Index> taps_;             // For each depth, where it lies in a window.
  std::vector<Index> windows_;          // For each pixel of a tile, where its window starts; then the same backwards.
  std::vector<simd::MaskedRow> lines_;  // Or the same for each row, where zeros are skipped.
  Tensor weights_;
};

}  // namespace

KernelPtr make_direct_convolution(Convolution conv, bool may_skip, Resources& resources) {
  return std::make_unique<DirectConvolution>(std::move(conv), may_skip, resources);
}

}  // namespace netc::cpu
