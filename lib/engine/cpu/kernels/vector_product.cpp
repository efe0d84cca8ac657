#include "base/tensor.h"
#include "cpu/flush_denormals.h"
#include "cpu/kernels/convolution.h"
#include "cpu/simd/int16.h"
#include "cpu/simd/matrix.h"

namespace netc::cpu {
namespace {

// A matrix of inputs x outputs.
template <class Number>
struct Matrix {
  Tensor owner;
  const Number* numbers;
  Index stride;
  const float* row_scales = nullptr;
};

template <class Number>
Matrix<Number> as_stored(const Tensor& weights) {
  return {weights, reinterpret_cast<const Number*>(stored_numbers(weights).data()), weights.shape()[1]};
}

// Half as many bytes to wait for. The rows' scales follow the rows.
Matrix<std::uint16_t> in_halves(const Tensor& weights, Resources& resources) {
  constexpr Index kFloatsInPiece = 1 << 19;
  const Index rows = weights.shape()[0];
  const Index columns = weights.shape()[1];
  const Index row_floats = round_up(columns, 2 * kAlignmentFloats) / 2;
  const Tensor packed = resources.weights.get(weights, "halves", [&] {
    Tensor result = Tensor::uninitialized({rows * (row_floats + 1)});
    float* memory = result.writable().data();
    const Index pieces = ceil_div(weights.size(), kFloatsInPiece);
    resources.team.for_each(pieces, [&](Index i) {
      const FlushDenormals flush;
      const Range piece = Range{0, rows}.piece(i, pieces);
      for (Index row = piece.begin; row < piece.end; ++row) {
        memory[rows * row_floats + row] =
            simd::scale_to_halves(weights.values().subspan(row * columns, columns),
                                  reinterpret_cast<std::uint16_t*>(memory + row * row_floats));
      }
      TensorStorage::put_aside(weights, weights.values().subspan(piece.begin * columns, piece.size() * columns));
    });
    return result;
  });
  return {packed, reinterpret_cast<const std::uint16_t*>(packed.data()), 2 * row_floats,
          packed.data() + rows * row_floats};
}

template <class Number>
KernelPtr vector_product_of(const Convolution& conv, const Matrix<Number>& matrix, const auto& multiply) {
  constexpr Index kPartColumns = 128;
  static constexpr Index kMostColumns = 4096;  // Their sums stay in the first-level cache.
  const auto product = [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float* scratch) {
    const Index end = std::min(tile.parts.end * kPartColumns, to.channels);
    for_each_row(tile, [&](Index image, Index y) {
      const std::span<const float> row(inputs[0].at(image, y), inputs[0].channels);
      for (Index first = tile.parts.begin * kPartColumns; first < end; first += kMostColumns) {
        multiply({row, matrix.numbers + first, matrix.stride, scratch, matrix.row_scales},
                 {.columns = std::min(end - first, kMostColumns),
                  .start = conv.post_ops.bias.data() + first,
                  .output = to.at(image, y) + first,
                  .residual = conv.post_ops.residual ? inputs[1].at(image, y) + first : nullptr,
                  .activation = activation_of(conv.post_ops, first)});
      }
    });
  };
  const Traits traits{
      .name = sizeof(Number) < sizeof(float) ? "zero-skipping vector product fp16" : "zero-skipping vector product",
      .cycles = static_cast<double>(conv.weights.size() * Index{sizeof(Number)} * conv.output.pixels()) /
                Machine::kL3BytesPerCycle,
      .parts = ceil_div(conv.output.channels, kPartColumns)};
  return kernel_of(traits, product, kMostColumns);
}

}  // namespace

KernelPtr make_vector_product(const Convolution& conv, Resources& resources) {
  if (holds_halves(conv.weights))
    return vector_product_of(conv, as_stored<std::uint16_t>(conv.weights), simd::multiply_halves);
  const Machine& machine = resources.machine;
  constexpr Index kLeastLanes = 8;  // Processors with fewer have no instruction that widens a half.
  if (machine.is_fast && machine.lanes >= kLeastLanes && stored_size(conv.weights) > machine.l1_bytes)
    return vector_product_of(conv, in_halves(conv.weights, resources), simd::multiply_halves);
  return vector_product_of(conv, as_stored<float>(conv.weights), simd::multiply_floats);
}

}  // namespace netc::cpu
