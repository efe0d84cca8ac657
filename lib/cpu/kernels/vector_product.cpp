#include "cpu/kernels/convolution.h"
#include "cpu/simd/product.h"

namespace netc::cpu {
namespace {

class VectorProduct : public Kernel {
 public:
  explicit VectorProduct(Convolution convolution) : conv_(std::move(convolution)) {
    const auto bytes = static_cast<double>(conv_.weights.size() * kFloatBytes * conv_.output.pixels());
    traits_ = {.name = "zero-skipping vector product",
               .cycles = bytes / Machine::kL3BytesPerCycle,
               .parts = ceil_div(conv_.output.channels, kPartColumns)};
  }

  Index prepare(Index /*images*/, Index /*rows*/) override { return Scratch::bytes<float>(kMostColumns); }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const override {
    auto* partial_sums = scratch.take<float>(kMostColumns);
    const Index end = std::min(tile.parts.end * kPartColumns, output.channels);
    for_each_row(tile, [&](Index image, Index y) {
      for (Index first = tile.parts.begin * kPartColumns; first < end; first += kMostColumns) {
        const simd::VectorProduct product{{inputs[0].at(image, y), static_cast<std::size_t>(inputs[0].channels)},
                                          conv_.weights.data() + first,
                                          output.channels,
                                          partial_sums};
        simd::multiply(product, {.columns = std::min(end - first, kMostColumns),
                                 .start = conv_.finish.bias.data() + first,
                                 .output = output.at(image, y) + first,
                                 .residual = conv_.finish.residual ? inputs[1].at(image, y) + first : nullptr,
                                 .activation = activation_of(conv_.finish).from_channel(first)});
      }
    });
  }

 private:
  static constexpr Index kPartColumns = 128;
  static constexpr Index kMostColumns = 4096;  // Their sums stay in the first-level cache.

  Convolution conv_;
};

}  // namespace

KernelPtr make_vector_product(Convolution conv) { return std::make_unique<VectorProduct>(std::move(conv)); }

}  // namespace netc::cpu
