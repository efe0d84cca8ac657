#pragma once

#include "cpu/kernels/panels.h"
#include "cpu/simd/int16.h"

// What the kernels that multiply in int16 share. simd/int16.h has the arithmetic.
namespace netc::cpu {

// How a group's channels are cut into segments, which lie one after another.
class Segments {
 public:
  explicit Segments(Index channels, Index longest = simd::kMostSegmentValues);

  Index count() const { return ceil_div(channels_, length_); }
  Index length() const { return length_; }  // Of all but the last.
  Range channels(Index segment) const { return {segment * length_, std::min((segment + 1) * length_, channels_)}; }
  Index words(Index segment) const { return simd::words_for(channels(segment).size()); }
  Index start(Index segment) const { return segment * (simd::kHeaderWords + length_ / 2); }
  Index all_words() const { return count() * simd::kHeaderWords + simd::words_for(channels_); }

  // Turns all the channels of each of the job's rows into segments.
  void quantize(simd::RowQuantization job) const;

  // The one for a product with so many columns.
  simd::Int16Unit unit_for(Index columns, const Machine& machine) const;
  bool needs_corrections(Index columns, const Machine& machine) const {
    return unit_for(columns, machine) == simd::Int16Unit::kVnniAndAdders;
  }

  // For one row of such a product.
  double quantizing_cycles(Index columns, const Machine& machine) const;
  double multiplying_cycles(Index columns, const Machine& machine) const;

 private:
  Index channels_;
  Index length_;
};

// Writes each matrix's segment of a panel's weights. The matrices, each of inputs x panel.width floats, lie one after
// another. Among a convolution's packed weights, a panel has each matrix's segments in turn.
void pack_segments(const Segments& segments, const Panel& panel, Range inputs, Index matrices, const float* floats,
                   float* packed);

// Gives each group of each pixel its segments, from an input with its channels last. Each axis has one tap, and so can
// pad the input or sample it.
KernelPtr make_quantize(WindowAxis y, WindowAxis x, const Convolution& reader, const Layout& input,
                        const Machine& machine);

}  // namespace netc::cpu
