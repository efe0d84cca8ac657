#pragma once

#include "cpu/simd/plane.h"

// Statistics along the rows or the columns of a plane. Column strides are 1.
namespace netc::cpu::simd {

// (x - mean) / sqrt(variance + epsilon).
extern const Dispatched<void(Source input, float epsilon, Destination output, Extent extent)> standardize_each_row;

// Each column's mean, and the sum of its squared distances from that.
extern const Dispatched<void(Source input, Extent extent, float* means, float* squares)> column_moments;

// These pass over a NaN. The first's output has one column.
extern const Dispatched<void(Source input, Destination output, Extent extent)> largest_in_each_row;
extern const Dispatched<void(Source input, float* output, Extent extent)> largest_in_each_column;

}  // namespace netc::cpu::simd
