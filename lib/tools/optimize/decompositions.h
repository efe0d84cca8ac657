#pragma once

#include "netc/tensor.h"

// Eigen's part of a truncated SVD.
namespace netc {

// Of a matrix that is no wider than tall. The first n columns of the result span the first n of the matrix.
Tensor orthonormal_columns(const Tensor& matrix);

// Of a symmetric matrix, as columns, that of the largest eigenvalue first.
Tensor leading_eigenvectors(const Tensor& matrix, Index count);

}  // namespace netc
