#include "cpu/flush_denormals.h"
#include "cpu/planning/lowering.h"
#include "cpu/simd/search.h"
#include "reference/positions.h"

// Operators in which values decide where to read or write. Each is one routine, since it may refuse those values or
// give any number of rows.
namespace netc::cpu {
namespace {

template <class Op>
bool emit_selection(Planner& planner, const Node& node, const Op& op) {
  auto [inputs, outputs] = planner.plain_operands(node);
  planner.emit_routine(node, "select boxes", inputs, outputs,
                       [op, scans = simd::box_scans()](std::span<const Tensor> values, std::span<float* const>,
                                                       const Team&) { return reference::select(op, values, scans); });
  return true;
}

// Channels last.
struct Unpool {
  Layout x;
  Layout mask;
  Layout output;

  std::vector<Tensor> operator()(std::span<const Tensor> inputs, std::span<float* const> outputs,
                                 const Team& team) const {
    // Any pixel may land anywhere in its plane, so threads share the channels, in whole cache lines.
    const Index blocks = ceil_div(x.channels, kAlignmentFloats);
    const Index shares = std::min(blocks, team.size());
    std::vector<std::optional<float>> strays(x.images * shares);
    team.for_each(x.images * shares, [&](Index task) {
      const Range own = Range{0, blocks}.piece(task % shares, shares);
      const Range channels{own.begin * kAlignmentFloats, std::min(own.end * kAlignmentFloats, x.channels)};
      const auto start = [&](const Layout& layout) { return layout.offset(task / shares, 0, 0) + channels.begin; };
      strays[task] =
          scatter({inputs[0].data() + start(x), x.pixel_stride}, {inputs[1].data() + start(mask), mask.pixel_stride},
                  {outputs[0] + start(output), output.pixel_stride}, channels.size());
    });
    for (const std::optional<float>& stray : strays) {
      if (stray) reference::fail_for_position(*stray, {output.images, output.channels, output.height, output.width});
    }
    return {};
  }

  // Stops at a position outside the output, and returns it.
  std::optional<float> scatter(simd::Source values, simd::Source positions, simd::Destination to,
                               Index channels) const {
    constexpr Index kAhead = 256;  // Pixels are cleared just before they are needed, and so are still in the cache.
    const std::vector<float> zeros(channels);
    const Index pixels = output.height * output.width;
    Index cleared = 0;
    const auto clear_to = [&](Index end) {
      if (end > cleared)
        simd::copy_plane({zeros.data(), 0}, {to.row(cleared), to.row_stride}, {end - cleared, channels});
      cleared = end;
    };
    for (Index pixel = 0; pixel < x.height * x.width; ++pixel) {
      for (Index channel = 0; channel < channels; ++channel) {
        const float position = positions.row(pixel)[channel];
        if (!reference::is_position(position, pixels)) return position;
        const auto place = static_cast<Index>(position);
        if (place >= cleared) clear_to(std::min(place + kAhead, pixels));
        to.row(place)[channel] = values.row(pixel)[channel];
      }
    }
    clear_to(pixels);
    return {};
  }
};

// Channels last. If it is position-sensitive, the channels of each bin lie together.
struct PoolRegions {
  op::RoiPool op;
  Layout x;
  Layout output;

  std::vector<Tensor> operator()(std::span<const Tensor> inputs, std::span<float* const> outputs,
                                 const Team& team) const {
    const auto region = [&](Index i) { return inputs[1].data() + 5 * i; };
    std::vector<Index> items(output.images);
    for (Index i = 0; i < output.images; ++i) items[i] = reference::region_item(region(i), x.images);
    team.for_each(output.images, [&](Index i) {
      const FlushDenormals flush;
      for (Index bin = 0; bin < output.height * output.width; ++bin) {
        const reference::Bin pixels = reference::region_bin(op, region(i), bin, inputs[0].shape());
        const Index area = pixels.height * pixels.width;
        const Index first =
            x.offset(items[i], pixels.top, pixels.left) + (op.position_sensitive ? bin * output.channels : 0);
        // The mean of nothing gives the zeros that an empty bin gets.
        simd::reduce_windows(
            {.method = op.position_sensitive || area == 0 ? simd::WindowMethod::kAverage : simd::WindowMethod::kMax,
             .pixels = 1,
             .channels = output.channels,
             .input = inputs[0].data() + (area == 0 ? 0 : first),
             .tap_rows = pixels.height,
             .tap_columns = pixels.width,
             .tap_row_stride = x.row_stride,
             .tap_column_stride = x.pixel_stride,
             .output = outputs[0] + output.offset(i, bin / output.width, bin % output.width),
             .divisor = static_cast<float>(std::max<Index>(area, 1))});
      }
    });
    return {};
  }
};

View with_channels_by_bin(Planner& planner, const View& x, Index bins) {
  const Shape& shape = x.shape;
  View sorted = planner.new_channels_last(shape);
  planner.copy(*x.reshaped({shape[0], shape[1] / bins, bins, shape[2], shape[3]}),
               sorted.reshaped({shape[0], bins, shape[1] / bins, shape[2], shape[3]})->transposed({0, 2, 1, 3, 4}));
  return sorted;
}

}  // namespace

bool lower(Planner& planner, const Node& node, const op::DetectionOutput& op) {
  return emit_selection(planner, node, op);
}

bool lower(Planner& planner, const Node& node, const op::YoloOutput& op) { return emit_selection(planner, node, op); }

bool lower(Planner& planner, const Node& node, const op::SelectBoxes& op) { return emit_selection(planner, node, op); }

bool lower(Planner& planner, const Node& node, const op::Proposal& op) { return emit_selection(planner, node, op); }

bool lower(Planner& planner, const Node& node, const op::SuppressBoxes& op) {
  return emit_selection(planner, node, op);
}

bool lower(Planner& planner, const Node& node, const op::Scatter& /*op*/) {
  const View x = planner.channels_last(node.inputs[0]);
  const View mask = planner.channels_last(node.inputs[1]);
  const View output = planner.channels_last_output(node.outputs[0]);
  planner.emit_routine(node, "unpool", {x, mask}, {output},
                       Unpool{as_images(x).layout, as_images(mask).layout, as_images(output).layout});
  return true;
}

bool lower(Planner& planner, const Node& node, const op::RoiPool& op) {
  const View x = op.position_sensitive
                     ? with_channels_by_bin(planner, planner.view(node.inputs[0]), op.bins[0] * op.bins[1])
                     : planner.channels_last(node.inputs[0]);
  const View regions = planner.plain(node.inputs[1]);
  const View output = planner.channels_last_output(node.outputs[0]);
  planner.emit_routine(node, "pool regions", {x, regions}, {output},
                       PoolRegions{op, as_images(x).layout, as_images(output).layout});
  return true;
}

}  // namespace netc::cpu
