#pragma once

#include "base/tensor.h"

namespace netc {

struct Factors {
  Tensor left;   // Rows x rank.
  Tensor right;  // Rank x columns.
  // The Frobenius norm of what their product misses, as a share of the matrix's.
  double error = 0;
};

// The best approximation of that rank, or very nearly. The values must be finite, and the rank no larger than a side.
Factors truncated_svd(const Tensor& matrix, Index rank);

}  // namespace netc
