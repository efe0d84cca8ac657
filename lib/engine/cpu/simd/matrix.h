#pragma once

#include <cstdint>
#include <span>

#include "base/compact_values.h"
#include "cpu/simd/product.h"

// Products with a matrix of inputs x outputs that is read where it lies. Only its rows that meet a nonzero are read.
namespace netc::cpu::simd {

// One row of inputs times a matrix of floats, or of the bits of halves.
template <class Number>
struct VectorProduct {
  std::span<const float> input;
  const Number* weights = nullptr;
  Index weight_stride = 0;
  float* scratch = nullptr;           // For the columns as whole vectors.
  const float* row_scales = nullptr;  // Of the matrix, if not null.
};

extern const Dispatched<void(const VectorProduct<float>& product, const Sums& sums)> multiply_floats;
extern const Dispatched<void(const VectorProduct<std::uint16_t>& product, const Sums& sums)> multiply_halves;

// Some whole segments of a sparse matrix's columns, at most 65,536 columns in all.
struct PrunedProduct {
  const CompactValues* weights = nullptr;
  Index depth = 0;
  Index row_segments = 0;
  Index first_segment = 0;
  Index segments = 0;
  const float* input = nullptr;
  const std::uint8_t* masks = nullptr;  // For accumulate_masked() alone.
  float* sums = nullptr;                // The products are added to these.
  float* scratch = nullptr;             // For the columns and one more vector.
};

// For one row of inputs, a weight at a time.
extern const Dispatched<void(const PrunedProduct& product)> accumulate_row;
// The same for a row in each lane: every input and every sum is a vector.
extern const Dispatched<void(const PrunedProduct& product)> accumulate_lanes;
// For one row, a vector of columns at a time. Each vector of every whole segment has a mask of whole bytes, whose bits
// say which of its weights are stored.
extern const Dispatched<void(const PrunedProduct& product)> accumulate_masked;

// For one row that has nothing to add to its start but the residual.
extern const Dispatched<void(const Sums& sums)> finish_row;

}  // namespace netc::cpu::simd
