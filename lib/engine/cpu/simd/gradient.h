#pragma once

#include "cpu/simd/plane.h"
#include "cpu/simd/winograd.h"
#include "planning/layout.h"

// The inner loops that only gradients need.
namespace netc::cpu::simd {

// Adds to each column's sum the products of its values in the two planes. The sums are whole vectors.
extern const Dispatched<void(Source first, Source second, float* sums, Extent extent)> add_products;

// One row of a pooling's input, and the rows of windows that hold it.
struct CoveredRow {
  Index channels = 0;
  Patch<const float> gradient;        // Only its start and strides count, as in the next.
  Patch<const float> mask;            // Without data for an average.
  std::span<const Range> columns;     // For each pixel, the windows that hold it.
  std::span<const float> row_shares;  // For each row of windows. An average divides by the two shares' product.
  const float* column_shares = nullptr;
  Index first_position = 0;  // As the mask counts.
  Destination output;        // A row for each pixel.
};

extern const Dispatched<void(const CoveredRow& row)> gather_windows;

}  // namespace netc::cpu::simd
