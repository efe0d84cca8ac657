#include <fmt/core.h>

#include <numeric>

#include "cpu/kernels/panels.h"
#include "cpu/simd/product.h"
#include "cpu/simd/winograd.h"

namespace netc::cpu {
namespace {

// Transforms a block of patches, multiplies each of the span x span planes by its weights, and transforms back.
class WinogradConvolution : public Kernel {
 public:
  WinogradConvolution(Convolution convolution, int span, Resources& resources)
      : conv_(std::move(convolution)),
        span_(span),
        side_(span + 1 - static_cast<int>(conv_.y.taps)),
        planes_(Index{span} * span),
        depth_(conv_.group_inputs()),
        depth_stride_(resources.machine.whole_vectors(depth_)),
        panels_(cut_into_panels(conv_, resources.machine.strip_vectors, resources.machine)),
        row_starts_(patch_starts(conv_.output.height, side_, conv_.y.dilation)),
        column_starts_(patch_starts(conv_.output.width, side_, conv_.x.dilation)),
        taps_(depth_),
        zeros_(panels_[0].width) {
    const Machine& machine = resources.machine;
    const Estimate estimate = estimate_winograd(conv_, span, machine).value_or(Estimate{});
    // A block should stay in the cache, but also be worth reading the weights for.
    const Index fitting = machine.l2_bytes / 2 / (planes_ * (depth_stride_ + panels_[0].width) * kFloatBytes);
    const Index least = estimate.weight_bytes > 4 * machine.l2_bytes   ? 64
                        : estimate.weight_bytes > machine.l2_bytes / 2 ? 32
                                                                       : 16;
    block_patches_ = std::max(std::min<Index>(fitting, 48), least);
    for (Index i = 0; i < block_patches_; ++i) patch_rows_.push_back(i * depth_stride_);
    std::iota(taps_.begin(), taps_.end(), 0);
    weights_ = resources.weights.get(conv_.weights, fmt::format("winograd {} {}", span, conv_.groups),
                                     [&] { return transform_weights(resources.pool); });
    traits_ = {.name = fmt::format("winograd F({},{})", side_, conv_.y.taps),
               .cycles = estimate.cycles,
               .weight_bytes = estimate.weight_bytes,
               .parts = std::ssize(panels_),
               .row_step = side_ * conv_.y.dilation,
               .step_pieces = conv_.y.dilation == 1 ? std::ssize(column_starts_) : 1,
               .least_pixels = least * side_ * side_,
               .rows = conv_.y,
               .overwritable = conv_.finish.residual ? 1 : -1};
  }

  Index prepare(Index /*images*/, Index /*rows*/) override {
    return Scratch::bytes<Place>(block_patches_) +
           Scratch::bytes<float>(planes_ * plane_stride(block_patches_, depth_stride_)) +
           Scratch::bytes<float>(planes_ * plane_stride(block_patches_, panels_[0].width));
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const override {
    auto* places = scratch.take<Place>(block_patches_);
    auto* transformed = scratch.take<float>(planes_ * plane_stride(block_patches_, depth_stride_));
    auto* products = scratch.take<float>(0);
    const auto first_row = std::ranges::lower_bound(row_starts_, tile.rows.begin);
    const Index rows = std::ranges::lower_bound(row_starts_, tile.rows.end) - first_row;
    const Index columns = std::ssize(column_starts_);
    const Range all{tile.pieces_before, tile.images.size() * rows * columns - tile.pieces_after};
    const Index blocks = ceil_div(all.size(), block_patches_);
    Place next{tile.images.begin, 0, all.begin};  // Counted in patches.
    for (Index block = 0; block < blocks; ++block) {
      const std::span patches(places, all.piece(block, blocks).size());
      for (Place& place : patches) {
        place = {next.image, first_row[next.y], column_starts_[next.x]};
        if (++next.x < columns) continue;
        next = next.y + 1 < rows ? Place{next.image, next.y + 1, 0} : Place{next.image + 1, 0, 0};
      }
      for (Index i = tile.parts.begin; i < tile.parts.end; ++i) {
        const Panel& panel = panels_[i];
        if (i == tile.parts.begin || panel.group != panels_[i - 1].group) {
          transform_patches(inputs[0], panel.group, patches, transformed);
        }
        multiply(transformed, panel, std::ssize(patches), products);
        transform_back(products, panel, patches, conv_.finish.residual ? &inputs[1] : nullptr, output);
      }
    }
  }

 private:
  // Of a patch's first output.
  struct Place {
    Index image;
    Index y;
    Index x;
  };

  // An odd number of cache lines, so that the planes do not compete for the same cache sets.
  static Index plane_stride(Index patches, Index width) {
    return (ceil_div(patches * width, kAlignmentFloats) | 1) * kAlignmentFloats;
  }

  Tensor transform_weights(ThreadPool& pool) const {
    constexpr Index kInputsAtOnce = 16;
    const auto kernel = static_cast<int>(conv_.y.taps);
    const std::vector<float> matrix = winograd_weight_matrix(span_, kernel);
    Tensor result = Tensor::uninitialized({planes_ * depth_ * total_width(panels_)});
    pool.for_each(std::ssize(panels_), [&](Index i) {
      const Panel& panel = panels_[i];
      std::vector<float> taps(conv_.taps() * kInputsAtOnce * panel.width);
      for (Index first = 0; first < depth_; first += kInputsAtOnce) {
        const Range inputs{first, std::min(first + kInputsAtOnce, depth_)};
        const Index count = inputs.size() * panel.width;
        pack_panel(conv_, panel, inputs, taps.data());
        float* planes = result.writable().data() + planes_ * depth_ * panel.start + first * panel.width;
        simd::transform_weights(
            {span_, kernel, matrix.data(), count, taps.data(), count, planes, depth_ * panel.width});
      }
    });
    return result;
  }

  void transform_patches(const Image& input, Index group, std::span<const Place> patches, float* transformed) const {
    const Reach down{span_, 1, conv_.y.pad, conv_.y.dilation};
    const Reach across{span_, 1, conv_.x.pad, conv_.x.dilation};
    const Index stride = plane_stride(std::ssize(patches), depth_stride_);
    for (const Place& place : patches) {
      const Range rows = down.taps_inside(place.y, input.height);
      const Range columns = across.taps_inside(place.x, input.width);
      simd::Patch<const float> patch;
      if (rows.size() > 0 && columns.size() > 0) {
        patch = {input.at(place.image, down.first(place.y) + rows.begin * down.dilation,
                          across.first(place.x) + columns.begin * across.dilation) +
                     group * depth_,
                 input.row_stride * down.dilation,
                 input.pixel_stride * across.dilation,
                 rows.begin,
                 rows.end,
                 columns.begin,
                 columns.end};
      }
      simd::transform_input(span_, patch, depth_, transformed, stride);
      transformed += depth_stride_;
    }
  }

  void multiply(const float* transformed, const Panel& panel, Index patches, float* products) const {
    const Index plane_weights = depth_ * panel.width;
    const float* weights = weights_.data() + planes_ * depth_ * panel.start;
    simd::multiply(simd::DenseProduct{.input = transformed,
                                      .rows = std::span(patch_rows_).first(patches),
                                      .taps = taps_,
                                      .weights = weights,
                                      .weight_stride = panel.width,
                                      .lookahead = {weights + plane_weights, plane_weights},
                                      .repeats = {planes_, plane_stride(patches, depth_stride_), plane_weights,
                                                  plane_stride(patches, panel.width)}},
                   {.columns = panel.width, .start = zeros_.data(), .output = products, .output_stride = panel.width});
  }

  void transform_back(const float* products, const Panel& panel, std::span<const Place> patches, const Image* residual,
                      const Image& output) const {
    const Reach down{side_, 1, 0, conv_.y.dilation};
    const Reach across{side_, 1, 0, conv_.x.dilation};
    simd::WinogradOutput job{.span = span_,
                             .side = side_,
                             .channels = panel.columns,
                             .planes = products,
                             .plane_stride = plane_stride(std::ssize(patches), panel.width),
                             .bias = conv_.finish.bias.data() + panel.first,
                             .activation = activation_of(conv_.finish).from_channel(panel.first)};
    for (const Place& place : patches) {
      job.output = {.data = output.at(place.image, place.y, place.x) + panel.first,
                    .row_stride = output.row_stride * down.dilation,
                    .pixel_stride = output.pixel_stride * across.dilation,
                    .bottom = down.taps_inside(place.y, output.height).end,
                    .right = across.taps_inside(place.x, output.width).end};
      if (residual != nullptr) {
        job.residual = {residual->at(place.image, place.y, place.x) + panel.first, residual->row_stride * down.dilation,
                        residual->pixel_stride * across.dilation};
      }
      simd::transform_output(job);
      job.planes += panel.width;
    }
  }

  Convolution conv_;
  int span_;
  int side_;
  Index planes_;
  Index depth_;
  Index depth_stride_;
  std::vector<Panel> panels_;
  std::vector<Index> row_starts_;
  std::vector<Index> column_starts_;
  Index block_patches_ = 0;
  std::vector<Index> patch_rows_;  // These three make the dense product a plain one.
  std::vector<Index> taps_;
  std::vector<float> zeros_;
  Tensor weights_;
};

}  // namespace

KernelPtr make_winograd_convolution(Convolution conv, int span, Resources& resources) {
  return std::make_unique<WinogradConvolution>(std::move(conv), span, resources);
}

std::optional<Estimate> estimate_winograd(const Convolution& conv, int span, const Machine& machine) {
  const Index kernel = conv.y.taps;
  if (kernel != conv.x.taps || kernel < 3 || kernel >= span || conv.y.stride != 1 || conv.x.stride != 1) return {};
  const Index side = span + 1 - kernel;
  const Index patches = conv.output.images * std::ssize(patch_starts(conv.output.height, side, conv.y.dilation)) *
                        std::ssize(patch_starts(conv.output.width, side, conv.x.dilation));
  const Index planes = Index{span} * span;
  const Index input_vectors = conv.groups * machine.vectors(conv.group_inputs());
  const Index output_vectors = conv.groups * machine.vectors(conv.group_outputs());
  const double transform = 2 + 0.22 * span;  // Cycles for one vector of one plane.
  const double plane_cycles = static_cast<double>((conv.group_inputs() + 3) * output_vectors) / 2 +
                              transform * static_cast<double>(input_vectors + output_vectors + conv.groups);
  constexpr double kCallCycles = 60;
  return Estimate{static_cast<double>(planes) *
                      (static_cast<double>(patches) * plane_cycles + kCallCycles * static_cast<double>(conv.groups)),
                  planes * conv.group_inputs() * output_vectors * machine.lanes * kFloatBytes};
}

}  // namespace netc::cpu
