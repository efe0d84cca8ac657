#pragma once

#include <cstdint>
#include <span>

#include "cpu/simd/activation.h"

// Matrix products. Each sum runs over the depth in order, so skipping zeros and cutting up the work change no result.
namespace netc::cpu::simd {

inline constexpr Index kMaskBits = 64;
inline constexpr Index kMostSparseVectors = 12;

// Each row of sums starts at `start`, gains the residual, is activated and lands in `output`.
struct Sums {
  Index columns = 0;
  const float* start = nullptr;  // Whole vectors are read.
  Index start_stride = 0;
  float* output = nullptr;
  Index output_stride = 0;
  const float* residual = nullptr;  // May be null, or the output itself.
  Index residual_stride = 0;
  Activation activation;
};

// Memory to bring into the cache meanwhile: the weights that come next.
struct Lookahead {
  const float* from = nullptr;
  Index floats = 0;
};

// Row r at depth k is input[rows[r] + taps[k]], which lets any convolution read its input in place.
struct DenseProduct {
  const float* input = nullptr;
  std::span<const Index> rows;
  std::span<const Index> taps;
  const float* weights = nullptr;  // A row of whole vectors for each tap.
  Index weight_stride = 0;
  Lookahead lookahead;
  // Each tap stands for two adjacent inputs, and each column has two adjacent weights for them. That fills the vectors
  // of a narrow product. It sums the even and the odd depths apart, and takes at most Target::paired_vectors.
  bool paired = false;
};

// For at most Target::strip_vectors vectors of columns.
void multiply(const DenseProduct& product, const Sums& sums);

// One block of at most kMaskBits depths. Row r starts at input[rows[r]], and bit k of masks[mask_rows[r]] says whether
// its value k is nonzero.
struct SparseProduct {
  const float* input = nullptr;
  std::span<const Index> rows;
  const std::uint64_t* masks = nullptr;
  const Index* mask_rows = nullptr;
  const float* weights = nullptr;  // For each depth, the columns as whole vectors.
  Lookahead lookahead;
};

// A narrow product has too few sums in a row to hide their latency. It takes so many rows together, and skips the
// depths at which all are zero; neighbouring pixels mostly agree.
constexpr int sparse_rows(Index vectors) { return vectors <= 4 ? static_cast<int>(ceil_div(8, vectors)) : 1; }

// For at most kMostSparseVectors vectors of columns.
void multiply(const SparseProduct& product, const Sums& sums);

// Fills a mask for the first `depth` values, at most kMaskBits, of each row.
void mark_nonzeros(const float* input, Index stride, Index depth, std::span<std::uint64_t> masks);

// One row times a plain matrix, of which it reads only the rows that meet a nonzero.
struct VectorProduct {
  std::span<const float> input;
  const float* weights = nullptr;
  Index weight_stride = 0;
  float* scratch = nullptr;  // For the columns as whole vectors.
};

void multiply(const VectorProduct& product, const Sums& sums);

}  // namespace netc::cpu::simd
