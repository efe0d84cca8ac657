#include "cpu/kernels/convolution.h"
#include "cpu/simd/matrix.h"

namespace netc::cpu {
namespace {

template <class Number>
class VectorProduct : public Kernel {
 public:
  explicit VectorProduct(Convolution convolution)
      : conv_(std::move(convolution)), weights_(reinterpret_cast<const Number*>(stored_numbers(conv_.weights).data())) {
    const auto bytes = static_cast<double>(stored_size(conv_.weights) * conv_.output.pixels());
    traits_ = {
        .name = holds_halves(conv_.weights) ? "zero-skipping vector product of halves" : "zero-skipping vector product",
        .cycles = bytes / Machine::kL3BytesPerCycle,
        .parts = ceil_div(conv_.output.channels, kPartColumns)};
  }

  Index prepare(Index /*images*/, Index /*rows*/) override { return Scratch::bytes<float>(kMostColumns); }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const override {
    auto* partial_sums = scratch.take<float>(kMostColumns);
    const Index end = std::min(tile.parts.end * kPartColumns, output.channels);
    for_each_row(tile, [&](Index image, Index y) {
      for (Index first = tile.parts.begin * kPartColumns; first < end; first += kMostColumns) {
        const simd::VectorProduct<Number> product{
            {inputs[0].at(image, y), static_cast<std::size_t>(inputs[0].channels)},
            weights_ + first,
            output.channels,
            partial_sums};
        simd::multiply(product, {.columns = std::min(end - first, kMostColumns),
                                 .start = conv_.post_ops.bias.data() + first,
                                 .output = output.at(image, y) + first,
                                 .residual = conv_.post_ops.residual ? inputs[1].at(image, y) + first : nullptr,
                                 .activation = activation_of(conv_.post_ops).from_channel(first)});
      }
    });
  }

 private:
  static constexpr Index kPartColumns = 128;
  static constexpr Index kMostColumns = 4096;  // Their sums stay in the first-level cache.

  Convolution conv_;
  const Number* weights_;
};

}  // namespace

KernelPtr make_vector_product(Convolution conv) {
  if (holds_halves(conv.weights)) return std::make_unique<VectorProduct<std::uint16_t>>(std::move(conv));
  return std::make_unique<VectorProduct<float>>(std::move(conv));
}

}  // namespace netc::cpu
