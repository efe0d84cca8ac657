#pragma once

#include <cstdint>
#include <span>

#include "cpu/simd/activation.h"
#include "cpu/simd/target.h"

// Matrix products. How the rows are shared out changes no result.
namespace netc::cpu::simd {

inline constexpr Index kMaskBits = 64;
inline constexpr Index kMasksReadAhead = 2;
inline constexpr Index kLeastSkippingVectors = 4;  // Fewer sums cannot hide the latency of a multiply-add.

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
  Index rows_ahead = 0;  // If not 0, the output and the residual are fetched so many rows before their turn.
};

// Memory to bring into the cache meanwhile: the weights or the inputs that come next.
struct Lookahead {
  const float* from = nullptr;
  Index floats = 0;
};

// Places that are written after the product, each as wide as it. Another core may hold them, and a store that waits for
// that holds up all others, so they are claimed meanwhile.
struct WritePrefetch {
  std::span<float* const> places;
  Index offset = 0;
};

// Row r at depth k is input[rows[r] + taps[k]], which lets any convolution read its input in place.
struct DenseProduct {
  const float* input = nullptr;
  std::span<const Index> rows;
  std::span<const Index> taps;
  const float* weights = nullptr;  // A row of whole vectors for each tap.
  Index weight_stride = 0;
  Lookahead lookahead;
  WritePrefetch claims;
  // Each tap stands for two adjacent inputs, and each column has two adjacent weights for them. That fills the vectors
  // of a narrow product. It sums the even and the odd depths apart, and takes at most Target::paired_vectors.
  bool paired = false;

  // So many products of one shape, at these distances. They share the lookahead.
  struct Repeats {
    Index count = 1;
    Index input = 0;
    Index weights = 0;
    Index output = 0;
  } repeats;
};

// For at most Target::strip_vectors vectors of columns.
extern const Dispatched<void(const DenseProduct& product, const Sums& sums)> multiply_dense;

// Where a row's inputs and their mask lie, or the distance between two rows'.
struct MaskedRow {
  Index input = 0;
  Index mask = 0;
};

// One segment of at most kMaskBits depths. A row's mask says which of its inputs are nonzero.
// Rows are taken in pairs, which share the loading of weights. A pair's zeros set the order of its sums, so the pairs
// are fixed: the rows come in evenly spaced lines, and each line pairs its own from its start.
struct ZeroSkippingProduct {
  const float* input = nullptr;
  const std::uint64_t* masks = nullptr;  // Up to kMasksReadAhead steps beyond a line are read, and not used.
  const MaskedRow* lines = nullptr;
  MaskedRow step;
  Index line_rows = 0;
  Index first_row = 0;  // In the first line.
  Index rows = 0;       // They part no pair.
  Index direction = 1;  // With -1, rows and lines are taken backwards.
  Index depth = 0;
  const float* weights = nullptr;  // For each depth, the columns as whole vectors.
  Lookahead lookahead;
  const float* claimed = nullptr;  // If not null, as in WritePrefetch: one place for each row.
  Index claimed_stride = 0;
};

// For kLeastSkippingVectors to Target::skipping_vectors vectors of columns.
extern const Dispatched<void(const ZeroSkippingProduct& product, const Sums& sums)> multiply_skipping;

// Each row of `depth` values is cut into segments of `segment_depth`, and gets a mask for each.
struct Marking {
  Index rows = 0;
  Index depth = 0;
  Index segment_depth = 0;
  const float* input = nullptr;
  Index input_stride = 0;
  std::uint64_t* masks = nullptr;
  Index mask_stride = 0;
};

extern const Dispatched<void(const Marking& marking)> mark_nonzeros;

inline constexpr int kPlanarTaps = 3;
inline constexpr Index kLeastPlanarPixels = 36;

// A row of a convolution that is kPlanarTaps wide, on an input whose pixels adjoin. One column at each end may be
// padding.
struct PlanarProduct {
  // One row of one channel of the window.
  struct Line {
    Index input = 0;
    Index weights = 0;
  };

  const float* input = nullptr;
  Index origin = 0;  // Added to each line's input.
  std::span<const Line> lines;
  Index input_width = 0;
  Index ahead = 0;  // To inputs that are fetched meanwhile.
  Index pad = 0;
  Index stride = 1;  // 1 or 2.
  Index pixels = 0;
  const float* weights = nullptr;
  Index tap_stride = 0;
};

// For one vector of columns.
extern const Dispatched<void(const PlanarProduct& product, const Sums& sums)> multiply_planar;

// Gives a row of each of the output's planes. Tap t of pixel x is input[taps[t] + x].
struct PixelProduct {
  const float* input = nullptr;
  std::span<const Index> taps;
  Index pixels = 0;                // At least a vector of them.
  const float* weights = nullptr;  // Taps x channels.
  Index channels = 0;
  const float* bias = nullptr;
  Activation activation;
  float* output = nullptr;
  Index plane_stride = 0;
};

extern const Dispatched<void(const PixelProduct& product)> multiply_pixels;

}  // namespace netc::cpu::simd
