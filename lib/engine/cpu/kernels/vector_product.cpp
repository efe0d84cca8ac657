#include "cpu/kernels/convolution.h"
#include "cpu/simd/matrix.h"

namespace netc::cpu {
namespace {

template <class Number>
KernelPtr vector_product_of(const Convolution& conv, const auto& multiply) {
  constexpr Index kPartColumns = 128;
  static constexpr Index kMostColumns = 4096;  // Their sums stay in the first-level cache.
  const auto* weights = reinterpret_cast<const Number*>(stored_numbers(conv.weights).data());
  const auto product = [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float* scratch) {
    const Index end = std::min(tile.parts.end * kPartColumns, to.channels);
    for_each_row(tile, [&](Index image, Index y) {
      const std::span<const float> row(inputs[0].at(image, y), inputs[0].channels);
      for (Index first = tile.parts.begin * kPartColumns; first < end; first += kMostColumns) {
        multiply({row, weights + first, to.channels, scratch},
                 {.columns = std::min(end - first, kMostColumns),
                  .start = conv.post_ops.bias.data() + first,
                  .output = to.at(image, y) + first,
                  .residual = conv.post_ops.residual ? inputs[1].at(image, y) + first : nullptr,
                  .activation = activation_of(conv.post_ops, first)});
      }
    });
  };
  const Traits traits{
      .name = holds_halves(conv.weights) ? "zero-skipping vector product of halves" : "zero-skipping vector product",
      .cycles = static_cast<double>(stored_size(conv.weights) * conv.output.pixels()) / Machine::kL3BytesPerCycle,
      .parts = ceil_div(conv.output.channels, kPartColumns)};
  return kernel_of(traits, product, kMostColumns);
}

}  // namespace

KernelPtr make_vector_product(const Convolution& conv) {
  return holds_halves(conv.weights) ? vector_product_of<std::uint16_t>(conv, simd::multiply_halves)
                                    : vector_product_of<float>(conv, simd::multiply_floats);
}

}  // namespace netc::cpu
