#include "cpu/kernels/pointwise.h"

#include <bit>
#include <vector>

#include "cpu/simd/moments.h"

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

constexpr Index kBlockFloats = 2048;

// Along the cut. The inner loops take up to six pixels at a time.
Index block_length(Cut cut, const Layout& layout, Index floats = kBlockFloats) {
  return cut == Cut::kPixels ? std::max<Index>(floats / layout.channels / 6, 1) * 6
                             : round_up(ceil_div(floats, layout.width), kAlignmentFloats);
}

// Calls compute(block, scratch) for each block of a tile. The blocks of a row are its parts. `layouts` are those of the
// inputs, and then the output's.
template <class Compute>
KernelPtr make_blocked(Traits traits, Cut cut, const std::vector<Layout>& layouts, const Compute& compute,
                       Index scratch_floats = 0, Index block_floats = kBlockFloats) {
  const auto rows_adjoin = [](const Layout& each) { return each.row_stride == each.width * each.pixel_stride; };
  const auto has_channels_last = [](const Layout& each) { return each.channel_stride <= 1 && each.pixel_stride != 1; };
  const bool joins_rows = cut == Cut::kPixels && std::ranges::all_of(layouts, rows_adjoin);
  const bool is_reversible = cut == Cut::kPixels && std::ranges::all_of(layouts, has_channels_last);
  const Index length = block_length(cut, layouts[0], block_floats);
  const Index parts = traits.parts = ceil_div(cut == Cut::kPixels ? layouts[0].width : layouts[0].channels, length);
  const auto run = [=](std::span<const Image> inputs, const Image& output, const Tile& tile, float* scratch) {
    const bool as_one_row = joins_rows && tile.parts.size() == parts;
    const Tile rows{tile.images, as_one_row ? Range{tile.rows.begin, tile.rows.begin + 1} : tile.rows};
    const Range all_pixels{0, inputs[0].width * (as_one_row ? tile.rows.size() : 1)};
    const Range all_channels{0, inputs[0].channels};
    const Index size = (cut == Cut::kPixels ? all_pixels : all_channels).end;
    const Index end = as_one_row ? size : std::min(size, tile.parts.end * length);
    for_each_row(rows, [&](Index image, Index y) {
      Block block{inputs, output, image, y, all_pixels, all_channels, tile.backwards && is_reversible};
      const Index blocks = ceil_div(end, length) - tile.parts.begin;
      for (Index i = 0; i < blocks; ++i) {
        const Index first = (tile.parts.begin + (block.backwards ? blocks - 1 - i : i)) * length;
        (cut == Cut::kPixels ? block.pixels : block.channels) = Range{first, std::min(first + length, end)};
        compute(block, scratch);
      }
    });
  };
  return kernel_of(traits, run, scratch_floats);
}

Traits traits_of(std::string name, double cycles_per_vector, const Layout& layout, const Machine& machine) {
  return {std::move(name), cycles_per_vector * static_cast<double>(layout.pixels() * machine.vectors(layout.channels))};
}

bool is_by_channel(const Layout& operand) { return operand.pixel_stride == 0 && operand.channel_stride == 1; }

bool takes_two(const Step& first, const Step& second) {
  return simd::is_gate(first.function) && second.function == Function::kLinear;
}

// How many leading steps are a BatchNorm and perhaps its ReLU, which then take one pass. 0 if they are something else.
Index scale_and_shift_steps(const Steps& steps, std::span<const Layout> inputs) {
  if (steps.size() < 2 || steps[0].function != Function::kMul || steps[1].function != Function::kAdd ||
      steps[1].alpha != 1 || !is_by_channel(inputs[1]) || !is_by_channel(inputs[2])) {
    return 0;
  }
  return steps.size() > 2 && steps[2].function == Function::kRelu && steps[2].alpha == 0 ? 3 : 2;
}

}  // namespace

double transposing_cycles(Index pixels, Index channels, const Machine& machine) {
  // In the largest squares that fit.
  const auto side = static_cast<Index>(std::bit_floor<std::size_t>(std::min(channels, machine.lanes)));
  return static_cast<double>(pixels) *
         (side < 4 ? static_cast<double>(channels) : 3.0 * static_cast<double>(ceil_div(channels, side)));
}

KernelPtr make_copy(const Layout& input, const Layout& output, const Machine& machine) {
  const bool transposes = input.channel_stride != 1 || output.channel_stride != 1;
  const bool by_channels = input.channels > (transposes ? input.width : kBlockFloats);
  Traits traits = traits_of(transposes ? "transpose" : "copy", 1, input, machine);
  if (transposes) traits.cycles = 0.7 * static_cast<double>(input.pixels() * input.channels);
  return make_blocked(traits, by_channels ? Cut::kChannels : Cut::kPixels, {input, output},
                      [](const Block& block, float*) { simd::copy_plane(block.in(), block.out(), block.extent()); });
}

KernelPtr make_elementwise(Steps steps, const std::vector<Layout>& layouts, const Machine& machine) {
  const Layout& output = layouts.back();
  const Index merged = scale_and_shift_steps(steps, layouts);
  const Index passes = std::ssize(steps) - std::max<Index>(merged - 1, 0) +
                       2 * std::ranges::count_if(steps, simd::is_gate, &Step::function);
  Traits traits = traits_of("elementwise", 1.5 * static_cast<double>(passes), output, machine);
  traits.overwritable = 0;
  // Only a second pass gains from the first-level cache, and each block has a cost of its own.
  const bool is_one_pass =
      std::ssize(steps) == std::max<Index>(merged, 1) || (steps.size() == 2 && takes_two(steps[0], steps[1]));
  const auto compute = [merged, steps = std::move(steps)](const Block& block, float*) {
    simd::Source value = block.in();
    Index operand = 1;
    if (merged > 0) {
      const float lower = merged == 3 ? 0 : -std::numeric_limits<float>::infinity();
      simd::scale_and_shift(value, block.in(1).data, block.in(2).data, lower, block.out(), block.extent());
      value = block.out();
      operand = 3;
    }
    for (auto step = steps.begin() + merged; step != steps.end(); ++step) {
      if (step + 1 != steps.end() && takes_two(step[0], step[1])) {
        simd::apply_gate(step[0], step[1], value, block.out(), block.extent());
        ++step;
      } else {
        simd::apply_step(*step, value, step->has_operand() ? block.in(operand++) : value, block.out(), block.extent());
      }
      value = block.out();
    }
  };
  return make_blocked(traits, output.channels > kBlockFloats ? Cut::kChannels : Cut::kPixels, layouts, compute, 0,
                      (is_one_pass ? 12 : 2) * kBlockFloats);
}

KernelPtr make_channel_shuffle(Index groups, const Layout& input, const Layout& output, const Machine& machine) {
  return make_blocked(traits_of("channel shuffle", 4, input, machine), Cut::kPixels, {input, output},
                      [groups](const Block& block, float*) {
                        simd::interleave_each_row(groups, block.in(), block.out(), block.extent());
                      });
}

KernelPtr make_channel_repeat(const Layout& input, const Layout& output, const Machine& machine) {
  return make_blocked(
      traits_of("repeat channels", 2, output, machine), Cut::kPixels, {input, output},
      [times = output.channels / input.channels](const Block& block, float*) {
        simd::repeat_each_column(times, block.in(), block.out(), {block.pixels.size(), block.output.channels});
      });
}

KernelPtr make_softmax_over_channels(const Layout& input, const Layout& output, const Machine& machine) {
  return make_blocked(
      traits_of("softmax", 20, input, machine), Cut::kPixels, {input, output},
      [](const Block& block, float*) { simd::softmax_each_row(block.in(), block.out(), block.extent()); });
}

KernelPtr make_softmax_over_width(const Layout& input, const Layout& output, const Machine& machine) {
  return make_blocked(
      traits_of("softmax", 20, input, machine), Cut::kChannels, {input, output},
      [](const Block& block, float*) { simd::softmax_each_column(block.in(), block.out(), block.extent()); });
}

KernelPtr make_lrn(simd::ResponseNorm norm, const Layout& input, const Layout& output, const Machine& machine) {
  norm.size = std::min(norm.size, 2 * input.channels - 1);  // A wider window holds no more.
  const auto compute = [norm](const Block& block, float* scratch) {
    simd::normalize_each_row(norm, block.in(), block.out(), block.extent(), scratch);
  };
  return make_blocked(traits_of("lrn", 20, input, machine), Cut::kPixels, {input, output}, compute,
                      block_length(Cut::kPixels, input) * (input.channels + norm.size));
}

KernelPtr make_lrn_gradient(simd::ResponseNorm norm, const Layout& input, const Layout& output,
                            const Machine& machine) {
  norm.size = std::min(norm.size, 2 * input.channels - 1);
  const auto compute = [norm](const Block& block, float* scratch) {
    simd::normalize_gradient(norm, block.in(0), block.in(1), block.out(), block.extent(), scratch);
  };
  return make_blocked(traits_of("lrn gradient", 30, input, machine), Cut::kPixels, {input, output}, compute,
                      2 * block_length(Cut::kPixels, input) * (input.channels + norm.size));
}

KernelPtr make_standardization(float epsilon, const Layout& input, const Layout& output, const Machine& machine) {
  return make_blocked(traits_of("standardize", 6, input, machine), Cut::kPixels, {input, output},
                      [epsilon](const Block& block, float*) {
                        simd::standardize_each_row(block.in(), epsilon, block.out(), block.extent());
                      });
}

KernelPtr make_channel_reduction(op::Reduction method, const Layout& input, const Layout& output,
                                 const Machine& machine) {
  return make_blocked(traits_of(method == op::Reduction::kMax ? "largest" : "sum", 2, input, machine), Cut::kPixels,
                      {input, output}, [method](const Block& block, float*) {
                        if (method == op::Reduction::kMax)
                          return simd::largest_in_each_row(block.in(), block.out(), block.extent());
                        simd::sum_each_row(block.in(), method == op::Reduction::kMean, block.out(), block.extent());
                      });
}

}  // namespace netc::cpu
