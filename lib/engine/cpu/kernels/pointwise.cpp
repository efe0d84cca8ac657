#include "cpu/kernels/pointwise.h"

#include <vector>

namespace netc::cpu {
namespace {

// Some pixels and channels of one row, few enough to stay in the first-level cache.
struct Block {
  std::span<const Image> inputs;
  const Image& output;
  Index image;
  Index y;
  Range pixels;
  Range channels;
  bool backwards = false;

  simd::Destination plane(const Image& of) const {
    return {of.at(image, y, backwards ? pixels.end - 1 : pixels.begin) + channels.begin * of.channel_stride,
            backwards ? -of.pixel_stride : of.pixel_stride, of.channel_stride};
  }
  simd::Source in(Index input = 0) const { return plane(inputs[input]); }
  simd::Destination out() const { return plane(output); }
  simd::Extent extent() const { return {pixels.size(), channels.size()}; }
};

enum class Cut { kPixels, kChannels };

struct Blocking {
  static constexpr Index kFloats = 2048;

  Cut cut;
  Index length;  // Of a block, along the cut.

  Blocking(Cut along, const Layout& layout)
      : cut(along),
        length(cut == Cut::kPixels ? std::max<Index>(kFloats / layout.channels, 4)
                                   : round_up(ceil_div(kFloats, layout.width), kAlignmentFloats)) {}
};

// Calls compute(block, scratch) for each block of a tile. The blocks of a row are its parts.
template <class Compute>
class BlockKernel : public Kernel {
 public:
  BlockKernel(const Traits& traits, Blocking blocking, std::span<const Layout> inputs, const Layout& output,
              Index scratch_floats, Compute compute)
      : blocking_(blocking), scratch_floats_(scratch_floats), compute_(std::move(compute)) {
    const auto rows_adjoin = [](const Layout& each) { return each.row_stride == each.width * each.pixel_stride; };
    rows_adjoin_ = blocking.cut == Cut::kPixels && rows_adjoin(output) && std::ranges::all_of(inputs, rows_adjoin);
    const auto has_channels_last = [](const Layout& each) {
      return each.channel_stride <= 1 && each.pixel_stride != 1;
    };
    is_reversible_ =
        blocking.cut == Cut::kPixels && has_channels_last(output) && std::ranges::all_of(inputs, has_channels_last);
    traits_ = traits;
    traits_.parts = ceil_div(blocking.cut == Cut::kPixels ? inputs[0].width : inputs[0].channels, blocking.length);
  }

  Index prepare(Index /*images*/, Index /*rows*/) override { return Scratch::bytes<float>(scratch_floats_); }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const override {
    float* const memory = scratch.take<float>(scratch_floats_);
    const bool as_one_row = rows_adjoin_ && tile.parts.size() == traits_.parts;
    const Tile rows{tile.images, as_one_row ? Range{tile.rows.begin, tile.rows.begin + 1} : tile.rows};
    const Range all_pixels{0, inputs[0].width * (as_one_row ? tile.rows.size() : 1)};
    const Range all_channels{0, inputs[0].channels};
    const Index size = (blocking_.cut == Cut::kPixels ? all_pixels : all_channels).end;
    const Index end = as_one_row ? size : std::min(size, tile.parts.end * blocking_.length);
    for_each_row(rows, [&](Index image, Index y) {
      Block block{inputs, output, image, y, all_pixels, all_channels};
      block.backwards = tile.backwards && is_reversible_;
      const Index blocks = ceil_div(end, blocking_.length) - tile.parts.begin;
      for (Index i = 0; i < blocks; ++i) {
        const Index first = (tile.parts.begin + (block.backwards ? blocks - 1 - i : i)) * blocking_.length;
        (blocking_.cut == Cut::kPixels ? block.pixels : block.channels) =
            Range{first, std::min(first + blocking_.length, end)};
        compute_(block, memory);
      }
    });
  }

 private:
  Blocking blocking_;
  bool rows_adjoin_ = false;
  bool is_reversible_ = false;
  Index scratch_floats_;
  Compute compute_;
};

template <class Compute>
KernelPtr make_blocked(const Traits& traits, Cut cut, const Layout& input, const Layout& output, Compute compute,
                       Index scratch_floats = 0) {
  return std::make_unique<BlockKernel<Compute>>(traits, Blocking(cut, input), std::span(&input, 1), output,
                                                scratch_floats, std::move(compute));
}

Traits traits_of(std::string name, double cycles_per_vector, const Layout& layout, const Machine& machine) {
  return {std::move(name), cycles_per_vector * static_cast<double>(layout.pixels() * machine.vectors(layout.channels))};
}

bool is_by_channel(const Layout& operand) { return operand.pixel_stride == 0 && operand.channel_stride == 1; }

// How many leading steps are a BatchNorm and perhaps its ReLU, which then take one pass. 0 if they are something else.
Index scale_and_shift_steps(const Steps& steps, std::span<const Layout> inputs) {
  if (steps.size() < 2 || steps[0].function != Function::kMul || steps[1].function != Function::kAdd ||
      steps[1].alpha != 1 || !is_by_channel(inputs[1]) || !is_by_channel(inputs[2])) {
    return 0;
  }
  return steps.size() > 2 && steps[2].function == Function::kRelu && steps[2].alpha == 0 ? 3 : 2;
}

}  // namespace

KernelPtr make_copy(const Layout& input, const Layout& output, const Machine& machine) {
  const bool transposes = input.channel_stride != 1 || output.channel_stride != 1;
  const bool by_channels = input.channels > (transposes ? input.width : Blocking::kFloats);
  Traits traits = traits_of(transposes ? "transpose" : "copy", 1, input, machine);
  if (transposes) traits.cycles = 0.7 * static_cast<double>(input.pixels() * input.channels);
  return make_blocked(traits, by_channels ? Cut::kChannels : Cut::kPixels, input, output,
                      [](const Block& block, float*) { simd::copy_plane(block.in(), block.out(), block.extent()); });
}

KernelPtr make_elementwise(Steps steps, std::span<const Layout> inputs, const Layout& output, const Machine& machine) {
  const Index merged = scale_and_shift_steps(steps, inputs);
  Traits traits = traits_of(
      "elementwise", 1.5 * static_cast<double>(std::ssize(steps) - std::max<Index>(merged - 1, 0)), output, machine);
  traits.overwritable = 0;
  auto compute = [merged, steps = std::move(steps)](const Block& block, float*) {
    simd::Source value = block.in();
    Index operand = 1;
    if (merged > 0) {
      const float lower = merged == 3 ? 0 : -std::numeric_limits<float>::infinity();
      simd::scale_and_shift(value, block.in(1).data, block.in(2).data, lower, block.out(), block.extent());
      value = block.out();
      operand = 3;
    }
    for (const Step& step : std::span(steps).subspan(merged)) {
      simd::apply_step(step, value, step.has_operand() ? block.in(operand++) : value, block.out(), block.extent());
      value = block.out();
    }
  };
  const Blocking blocking(output.channels > Blocking::kFloats ? Cut::kChannels : Cut::kPixels, output);
  return std::make_unique<BlockKernel<decltype(compute)>>(traits, blocking, inputs, output, 0, std::move(compute));
}

KernelPtr make_channel_shuffle(Index groups, const Layout& input, const Layout& output, const Machine& machine) {
  return make_blocked(traits_of("channel shuffle", 4, input, machine), Cut::kPixels, input, output,
                      [groups](const Block& block, float*) {
                        simd::interleave_each_row(groups, block.in(), block.out(), block.extent());
                      });
}

KernelPtr make_softmax_over_channels(const Layout& input, const Layout& output, const Machine& machine) {
  return make_blocked(
      traits_of("softmax", 20, input, machine), Cut::kPixels, input, output,
      [](const Block& block, float*) { simd::softmax_each_row(block.in(), block.out(), block.extent()); });
}

KernelPtr make_softmax_over_width(const Layout& input, const Layout& output, const Machine& machine) {
  return make_blocked(
      traits_of("softmax", 20, input, machine), Cut::kChannels, input, output,
      [](const Block& block, float*) { simd::softmax_each_column(block.in(), block.out(), block.extent()); });
}

KernelPtr make_lrn(simd::ResponseNorm norm, const Layout& input, const Layout& output, const Machine& machine) {
  norm.size = std::min(norm.size, 2 * input.channels - 1);  // A wider window holds no more.
  const auto compute = [norm](const Block& block, float* scratch) {
    simd::normalize_each_row(norm, block.in(), block.out(), block.extent(), scratch);
  };
  return make_blocked(traits_of("lrn", 20, input, machine), Cut::kPixels, input, output, compute,
                      Blocking(Cut::kPixels, input).length * (input.channels + norm.size));
}

KernelPtr make_lrn_gradient(simd::ResponseNorm norm, const Layout& input, const Layout& output,
                            const Machine& machine) {
  norm.size = std::min(norm.size, 2 * input.channels - 1);
  const auto compute = [norm](const Block& block, float* scratch) {
    simd::normalize_gradient(norm, block.in(0), block.in(1), block.out(), block.extent(), scratch);
  };
  return make_blocked(traits_of("lrn gradient", 30, input, machine), Cut::kPixels, input, output, compute,
                      2 * Blocking(Cut::kPixels, input).length * (input.channels + norm.size));
}

KernelPtr make_channel_sum(bool takes_mean, const Layout& input, const Layout& output, const Machine& machine) {
  return make_blocked(traits_of("sum", 2, input, machine), Cut::kPixels, input, output,
                      [takes_mean](const Block& block, float*) {
                        simd::sum_each_row(block.in(), takes_mean, block.out(), block.extent());
                      });
}

}  // namespace netc::cpu
