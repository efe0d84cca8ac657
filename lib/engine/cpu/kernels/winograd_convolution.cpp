#include <fmt/core.h>

#include <cmath>
#include <functional>

#include "cpu/kernels/direct_patches.h"
#include "cpu/kernels/winograd_method.h"
#include "cpu/kernels/winograd_planes.h"

namespace netc::cpu {
namespace {

// Transforms a block of patches, multiplies each of the span x span planes by its weights, and transforms back.
class WinogradConvolution : public Kernel {
 public:
  WinogradConvolution(Convolution convolution, WinogradForm form, Resources& resources)
      : conv_(std::move(convolution)),
        span_(form.span),
        side_(span_ + 1 - static_cast<int>(conv_.y.taps)),
        planes_(Index{span_} * span_),
        panels_(cut_for_threads(conv_, resources)),
        down_(conv_.y, conv_.output.height, span_),
        across_(conv_.x, conv_.output.width, span_),
        arithmetic_(make_plane_arithmetic(conv_, form, resources.machine)),
        input_depth_(input_depth(conv_, form, resources.machine)),
        weight_depth_(weight_depth(conv_, form)),
        spills_(conv_.input.bytes() + conv_.output.bytes() > 2 * resources.machine.l2_bytes),
        zeros_(panels_[0].width),
        direct_(conv_, panels_, side_, resources.weights) {
    const Machine& machine = resources.machine;
    const Estimate estimate = estimate_winograd(conv_, form, machine).value_or(Estimate{});
    const PatchBlocks blocking = choose_patch_blocks(conv_, form, machine);
    block_patches_ = blocking.patches;
    for (Index i = 0; i < block_patches_; ++i) patch_rows_.push_back(i * input_depth_);
    const std::string name = fmt::format("winograd F({},{}){}", side_, conv_.y.taps, name_suffix(form.type));
    weights_ = resources.weights.get(conv_.weights, fmt::format("{} {} {}", name, conv_.groups, panels_.size()),
                                     [&] { return transform_weights(resources.team); });
    harmless_energy_ = harmless_energy(conv_.biases(), weights_.values().back());
    traits_ = {.name = name,
               .cycles = estimate.cycles,
               .weight_bytes = estimate.weight_bytes,
               .parts = std::ssize(panels_),
               .row_step = side_ * conv_.y.dilation,
               .step_pieces = conv_.y.dilation == 1 ? std::ssize(across_.starts()) : 1,
               .last_step_work = static_cast<double>(down_.short_planes()) / span_,
               .least_pixels = blocking.least_patches * side_ * side_,
               .rows = conv_.y,
               .overwritable = conv_.post_ops.residual ? 1 : -1};
  }

  Index prepare(Index images, Index rows) override {
    const Index patch_rows = ceil_div(rows, traits_.row_step) * conv_.y.dilation;
    block_patches_ = std::min(block_patches_, images * patch_rows * std::ssize(across_.starts()));
    input_stride_ = plane_stride(block_patches_, input_depth_);
    return Scratch::bytes<Place>(block_patches_) + Scratch::bytes<float*>(block_patches_ * side_ * side_) +
           Scratch::bytes<float>(patch_floats()) + Scratch::bytes<float>(planes_ * input_stride_) +
           Scratch::bytes<float>(planes_ * plane_stride(block_patches_, panels_[0].width));
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const override {
    auto* places = scratch.take<Place>(block_patches_);
    auto* pixels = scratch.take<float*>(block_patches_ * side_ * side_);
    auto* one_patch = scratch.take<float>(patch_floats());
    auto* transformed = scratch.take<float>(planes_ * input_stride_);
    auto* products = scratch.take<float>(0);
    const auto first_row = std::ranges::lower_bound(down_.starts(), tile.rows.begin);
    const Index rows = std::ranges::lower_bound(down_.starts(), tile.rows.end) - first_row;
    const Index columns = std::ssize(across_.starts());
    const Range all{tile.pieces_before, tile.images.size() * rows * columns - tile.pieces_after};
    const Index blocks = ceil_div(all.size(), block_patches_);
    Place next{tile.images.begin, 0, all.begin};  // Counted in patches.
    for (Index block = 0; block < blocks; ++block) {
      const std::span patches(places, all.piece(block, blocks).size());
      for (Place& place : patches) {
        place = {next.image, first_row[next.y], across_.starts()[next.x]};
        if (++next.x < columns) continue;
        next = next.y + 1 < rows ? Place{next.image, next.y + 1, 0} : Place{next.image + 1, 0, 0};
      }
      if (tile.parts.size() < traits_.parts && conv_.groups == 1) stream_in(inputs[0], patches);
      const Range whole = sort_by_edge(patches);
      const std::span<float* const> outputs =
          tile.contested || spills_ ? list_outputs(output, patches, pixels) : std::span<float* const>();
      for (Index i = tile.parts.begin; i < tile.parts.end; ++i) {
        const Panel& panel = panels_[i];
        if (i == tile.parts.begin || panel.group != panels_[i - 1].group) {
          transform_patches(inputs[0], panel.group, patches, transformed, one_patch);
        }
        multiply(transformed, panel, patches, whole, outputs, products);
        transform_back(products, panel, patches, conv_.post_ops.residual ? &inputs[1] : nullptr, output);
        for (const Place& place : patches) {
          if (place.has_outlier) direct_.convolve(inputs, output, place.image, place.y, place.x, panel, one_patch);
        }
      }
    }
  }

 private:
  // Of a patch's first output.
  struct Place {
    Index image;
    Index y;
    Index x;
    bool has_outlier = false;  // In the group at hand.
  };

  static Index plane_stride(Index patches, Index width) { return staggered(patches * width); }

  Index patch_floats() const { return std::max(direct_.scratch_floats(), arithmetic_->scratch_floats()); }

  // Puts first the patches that are short across, and last those that are short down or both ways. The patches of any
  // plane then lie together. Returns the whole ones.
  Range sort_by_edge(std::span<Place> patches) const {
    const auto is_tall = [&](const Place& place) { return !down_.is_short(place.y); };
    const auto is_narrow = [&](const Place& place) { return across_.is_short(place.x); };
    const auto bottom = std::partition(patches.begin(), patches.end(), is_tall);
    std::partition(bottom, patches.end(), std::not_fn(is_narrow));
    return {std::partition(patches.begin(), bottom, is_narrow) - patches.begin(), bottom - patches.begin()};
  }

  std::span<float* const> list_outputs(const Image& output, std::span<const Place> patches, float** pixels) const {
    float** next = pixels;
    for (const Place& place : patches) {
      const Index bottom = std::min(place.y + side_ * conv_.y.dilation, output.height);
      const Index right = std::min(place.x + side_ * conv_.x.dilation, output.width);
      for (Index y = place.y; y < bottom; y += conv_.y.dilation) {
        for (Index x = place.x; x < right; x += conv_.x.dilation) *next++ = output.at(place.image, y, x);
      }
    }
    return {pixels, next};
  }

  // Other cores made most of a shared input. It comes over several times faster in order than patch by patch.
  void stream_in(const Image& input, std::span<const Place> patches) const {
    const Place first = patches.front();
    const Place last = patches.back();
    for (Index image = first.image; image <= last.image; ++image) {
      const Index end = image < last.image ? conv_.output.height
                                           : std::min(round_up(last.y + 1, traits_.row_step), conv_.output.height);
      const Range rows = conv_.y.inputs({image > first.image ? 0 : first.y, end}, input.height);
      for (Index pixel = 0; pixel < rows.size() * input.width; ++pixel) {
        const volatile float* values = input.at(image, rows.begin, pixel);
        for (Index c = 0; c < input.channels; c += kAlignmentFloats) static_cast<void>(values[c]);
      }
    }
  }

  // Their mean square follows them.
  Tensor transform_weights(const Team& team) const {
    const auto kernel = static_cast<int>(conv_.y.taps);
    const std::vector<float> matrix = winograd_weight_matrix(span_, kernel);
    Tensor result = Tensor::uninitialized({planes_ * weight_depth_ * total_width(panels_) + 1});
    for_each_piece(conv_, panels_, arithmetic_->inputs_at_once(), team, [&](const Panel& panel, Range inputs) {
      const Index count = inputs.size() * panel.width;
      const auto taps = std::make_unique_for_overwrite<float[]>(conv_.taps() * count);
      pack_panel(conv_, panel, inputs, taps.get());
      arithmetic_->pack({span_, kernel, matrix.data(), count, taps.get(), count}, panel, inputs,
                        result.writable().data());
    });
    result.writable().back() = mean_square(conv_.weights.values());
    return result;
  }

  void transform_patches(const Image& input, Index group, std::span<Place> patches, float* transformed,
                         float* scratch) const {
    const WindowAxis down{span_, 1, conv_.y.pad, conv_.y.dilation};
    const WindowAxis across{span_, 1, conv_.x.pad, conv_.x.dilation};
    const Index inputs = conv_.group_inputs();
    const Index ahead = spills_ ? side_ * input.pixel_stride : 0;
    for (Place& place : patches) {
      const auto patch = patch_inside(input, place.image, group * inputs, {down, place.y, rows_read(conv_)},
                                      {across, place.x, input.width});
      const float energy = arithmetic_->transform(
          {span_, inputs, patch, down_.at(place.y), across_.at(place.x), transformed, input_stride_, ahead}, scratch);
      place.has_outlier = !(energy <= harmless_energy_) && has_outlier(patch, energy - harmless_energy_);
      transformed += input_depth_;
    }
  }

  bool has_outlier(const simd::Patch<const float>& patch, float excess) const {
    const bool is_whole = patch.bottom - patch.top == span_ && patch.right - patch.left == span_;
    return !std::isfinite(excess) || (!is_whole && conv_.pads_widely()) ||
           simd::has_quiet_block(patch, conv_.group_inputs(), excess / kOutlierRatio);
  }

  void multiply(const float* transformed, const Panel& panel, std::span<const Place> patches, Range whole,
                std::span<float* const> outputs, float* products) const {
    const Index count = std::ssize(patches);
    const Index plane_weights = weight_depth_ * panel.width;
    const Index output_stride = plane_stride(count, panel.width);
    const Index wide_end = count - std::ranges::count_if(patches.subspan(whole.end),
                                                         [&](const Place& place) { return across_.is_short(place.x); });
    // Calls body(planes, the patches that they have).
    const auto for_each_run = [&](const auto& body) {
      for (Index x = 0; x < span_; ++x) {
        const bool in_all = x < across_.short_planes();
        const Index first = in_all ? 0 : whole.begin;
        const Index middle = x * span_ + down_.short_planes();
        body(Range{x * span_, middle}, Range{first, in_all ? count : wide_end});
        body(Range{middle, (x + 1) * span_}, Range{first, whole.end});
      }
    };
    // Weights are fetched, and outputs claimed, at an even pace, though the planes' products differ in length.
    Index all_rows = 0;
    for_each_run([&](Range planes, Range rows) { all_rows += planes.size() * rows.size(); });
    const Index floats_per_row = planes_ * plane_weights / all_rows;
    const float* const first_weights = weights_.data() + planes_ * weight_depth_ * panel.start;
    simd::Lookahead ahead{first_weights + plane_weights};
    Index rows_done = 0;
    for_each_run([&](Range planes, Range rows) {
      if (planes.size() == 0 || rows.size() == 0) return;
      const float* weights = first_weights + planes.begin * plane_weights;
      ahead = {std::max(ahead.from + ahead.floats, weights + plane_weights),
               planes.size() * rows.size() * floats_per_row};
      const Index claimed = rows_done * std::ssize(outputs) / all_rows;
      rows_done += planes.size() * rows.size();
      arithmetic_->multiply(
          {.input = transformed + planes.begin * input_stride_,
           .rows = std::span(patch_rows_).subspan(rows.begin, rows.size()),
           .weights = weights,
           .weight_stride = panel.width,
           .lookahead = ahead,
           .claims = {outputs.first(rows_done * outputs.size() / all_rows).subspan(claimed), panel.first},
           .repeats = {planes.size(), input_stride_, plane_weights, output_stride}},
          {.columns = panel.width,
           .start = zeros_.data(),
           .output = products + planes.begin * output_stride + rows.begin * panel.width,
           .output_stride = panel.width});
    });
  }

  void transform_back(const float* products, const Panel& panel, std::span<const Place> patches, const Image* residual,
                      const Image& output) const {
    const WindowAxis down{side_, 1, 0, conv_.y.dilation};
    const WindowAxis across{side_, 1, 0, conv_.x.dilation};
    simd::WinogradOutput job{.span = span_,
                             .side = side_,
                             .channels = panel.columns,
                             .planes = products,
                             .plane_stride = plane_stride(std::ssize(patches), panel.width),
                             .bias = conv_.post_ops.bias.data() + panel.first,
                             .activation = activation_of(conv_.post_ops, panel.first)};
    for (const Place& place : patches) {
      job.output = {.data = output.at(place.image, place.y, place.x) + panel.first,
                    .row_stride = output.row_stride * down.dilation,
                    .pixel_stride = output.pixel_stride * across.dilation,
                    .bottom = down.taps_inside(place.y, output.height).end,
                    .right = across.taps_inside(place.x, output.width).end};
      job.planes_down = down_.at(place.y).planes;
      job.planes_across = across_.at(place.x).planes;
      if (residual != nullptr) {
        job.residual = {residual->at(place.image, place.y, place.x) + panel.first, residual->row_stride * down.dilation,
                        residual->pixel_stride * across.dilation};
      }
      if (!place.has_outlier) simd::transform_output(job);
      job.planes += panel.width;
    }
  }

  Convolution conv_;
  int span_;
  int side_;
  Index planes_;
  std::vector<Panel> panels_;
  PatchAxis down_;
  PatchAxis across_;
  std::unique_ptr<PlaneArithmetic> arithmetic_;
  Index input_depth_;
  Index weight_depth_;
  bool spills_;  // Out of the cache, so that outputs are worth claiming early.
  Index block_patches_ = 0;
  Index input_stride_ = 0;         // Between the planes of a block.
  std::vector<Index> patch_rows_;  // These two make the dense product a plain one.
  std::vector<float> zeros_;
  Tensor weights_;
  float harmless_energy_ = 0;
  DirectPatches direct_;
};

}  // namespace

KernelPtr make_winograd_convolution(const Convolution& conv, WinogradForm form, Resources& resources) {
  return std::make_unique<WinogradConvolution>(conv, form, resources);
}

}  // namespace netc::cpu
