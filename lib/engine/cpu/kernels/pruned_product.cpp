#include <array>
#include <climits>
#include <cmath>

#include "cpu/kernels/convolution.h"
#include "cpu/simd/matrix.h"
#include "cpu/simd/plane.h"

namespace netc::cpu {
namespace {

// A weight at a time, for one row or for a vector of rows; or a vector of columns at a time, under a mask.
enum class PrunedMethod { kSingly, kInLanes, kMasked };

// The quickest method and its cycles, as measured where about half of the inputs are zeros.
std::pair<double, PrunedMethod> choose_pruned_method(const Convolution& conv, const Machine& machine) {
  const auto nonzeros = static_cast<double>(TensorStorage::compact(conv.weights)->count());
  const auto rows = static_cast<double>(conv.output.height);
  const Shape& shape = conv.weights.shape();
  const auto places = static_cast<double>(shape[0] * round_up(shape[1], CompactValues::kSegmentColumns));
  const auto lanes = static_cast<double>(machine.lanes);
  const auto row_vectors = static_cast<double>(machine.vectors(conv.output.height));
  return std::min({std::pair{nonzeros * rows, PrunedMethod::kSingly},
                   {(2 + lanes / 6) * nonzeros * row_vectors, PrunedMethod::kInLanes},
                   {std::max(1.3 / lanes, 0.15) * places * rows, PrunedMethod::kMasked}});
}

// As simd::accumulate_masked reads them.
Tensor masks_of(const CompactValues& matrix, Index lanes) {
  const Index vector_bits = round_up(lanes, CHAR_BIT);
  const Index segment_bytes = CompactValues::kSegmentColumns / lanes * vector_bits / CHAR_BIT;
  const Index segments = std::ssize(matrix.starts) - 1;
  std::array<Index, CompactValues::kSegmentColumns> bits{};
  for (Index column = 0; column < std::ssize(bits); ++column)
    bits[column] = column / lanes * vector_bits + column % lanes;
  Tensor masks = Tensor::filled({segments, segment_bytes / kFloatBytes}, 0);
  auto* bytes = reinterpret_cast<std::uint8_t*>(masks.writable().data());
  for (Index segment = 0; segment < segments; ++segment, bytes += segment_bytes) {
    for (Index i = matrix.starts[segment]; i < matrix.starts[segment + 1]; ++i) {
      const std::size_t bit = bits[matrix.columns[i] % bits.size()];
      bytes[bit / CHAR_BIT] |= 1U << bit % CHAR_BIT;
    }
  }
  return masks;
}

class PrunedProduct : public Kernel {
 public:
  PrunedProduct(Convolution convolution, Resources& resources) : conv_(std::move(convolution)) {
    const auto [cycles, method] = choose_pruned_method(conv_, resources.machine);
    const Index lanes = resources.machine.lanes;
    const CompactValues& matrix = *TensorStorage::compact(conv_.weights);
    traits_ = {.name = "sparse weights", .cycles = cycles, .parts = segments_in_row(conv_.weights.shape())};
    if (method == PrunedMethod::kInLanes) {
      traits_.name += " in lanes";
      traits_.row_step = rows_ = lanes;
      accumulate_ = &simd::accumulate_lanes;
    } else if (method == PrunedMethod::kMasked) {
      traits_.name += " under masks";
      // The indices stand for the matrix in the cache, which would expand the matrix itself.
      const Tensor indices = Tensor::view({}, reinterpret_cast<const float*>(matrix.starts.data()),
                                          std::make_shared<Tensor>(conv_.weights));
      masks_ = resources.weights.get(indices, "masks", [&] { return masks_of(matrix, lanes); });
      accumulate_ = &simd::accumulate_masked;
    }
    most_segments_ = std::clamp<Index>(kMostSums / rows_ / kSegmentColumns, 1, traits_.parts);
  }

  Index prepare(Index /*images*/, Index /*rows*/) override {
    return Scratch::bytes<float>(transposed_floats()) + Scratch::bytes<float>(rows_ * most_columns()) +
           Scratch::bytes<float>(most_columns() + kAlignmentFloats);
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const override {
    const Index depth = conv_.input.channels;
    auto* transposed = scratch.take<float>(transposed_floats());
    auto* sums = scratch.take<float>(rows_ * most_columns());
    auto* line = scratch.take<float>(most_columns() + kAlignmentFloats);
    for (Index y = tile.rows.begin; y < tile.rows.end; y += rows_) {
      const Index rows = std::min(rows_, tile.rows.end - y);
      if (rows_ > 1) {
        if (rows < rows_) std::fill_n(transposed, transposed_floats(), 0.0F);
        simd::copy_plane({inputs[0].at(0, y), 1, inputs[0].row_stride}, {transposed, rows_}, {depth, rows});
      }
      for (Index segment = tile.parts.begin; segment < tile.parts.end; segment += most_segments_) {
        const Index segments = std::min(most_segments_, tile.parts.end - segment);
        const Index first = segment * kSegmentColumns;
        const Index columns = std::min(segments * kSegmentColumns, output.channels - first);
        simd::copy_plane({conv_.post_ops.bias.data() + first, 1, 0}, {sums, rows_}, {columns, rows_});
        (*accumulate_)({TensorStorage::compact(conv_.weights), depth, traits_.parts, segment, segments,
                        rows_ > 1 ? transposed : inputs[0].at(0, y),
                        reinterpret_cast<const std::uint8_t*>(masks_.data()), sums, line});
        for (Index row = 0; row < rows; ++row) {
          if (rows_ > 1) simd::copy_plane({sums + row, 0, rows_}, {line}, {1, columns});
          multiply_by_zeros(inputs[0].at(0, y + row), {segment, segment + segments}, rows_ > 1 ? line : sums);
          simd::finish_row({.columns = columns,
                            .start = rows_ > 1 ? line : sums,
                            .output = output.at(0, y + row) + first,
                            .residual = conv_.post_ops.residual ? inputs[1].at(0, y + row) + first : nullptr,
                            .activation = activation_of(conv_.post_ops, first)});
        }
      }
    }
  }

 private:
  static constexpr Index kSegmentColumns = CompactValues::kSegmentColumns;
  static constexpr Index kMostSums = 8192;  // They stay in the first-level cache.

  // The zeros that the matrix leaves out turn an input that is not finite into NaN.
  void multiply_by_zeros(const float* input, Range segments, float* sums) const {
    const Index depth = conv_.input.channels;
    if (simd::are_finite(input, depth)) return;
    const CompactValues& matrix = *TensorStorage::compact(conv_.weights);
    for (Index k = 0; k < depth; ++k) {
      if (std::isfinite(input[k])) continue;
      for (Index segment = segments.begin; segment < segments.end; ++segment) {
        const std::uint32_t* starts = &matrix.starts[k * traits_.parts + segment];
        for (Index column = 0, next = starts[0]; column < kSegmentColumns; ++column) {
          const bool is_stored = next < starts[1] && matrix.columns[next] % kSegmentColumns == column;
          next += is_stored ? 1 : 0;
          if (!is_stored) sums[(segment - segments.begin) * kSegmentColumns + column] = NAN;
        }
      }
    }
  }

  Index most_columns() const { return most_segments_ * kSegmentColumns; }
  Index transposed_floats() const { return rows_ > 1 ? rows_ * conv_.input.channels : 0; }

  Convolution conv_;
  decltype(&simd::accumulate_row) accumulate_ = &simd::accumulate_row;
  Index rows_ = 1;  // That are taken at once.
  Index most_segments_ = 1;
  Tensor masks_;
};

}  // namespace

double estimate_pruned(const Convolution& conv, const Machine& machine) {
  return choose_pruned_method(conv, machine).first;
}

KernelPtr make_pruned_product(Convolution conv, Resources& resources) {
  return std::make_unique<PrunedProduct>(std::move(conv), resources);
}

}  // namespace netc::cpu
