#include "cpu/kernels/int16.h"

namespace netc::cpu {

Segments::Segments(Index channels)
    : channels_(channels),
      length_(round_up(ceil_div(channels, ceil_div(channels, simd::kMostSegmentValues)), 2 * kAlignmentFloats)) {}

void Segments::quantize(simd::RowQuantization job) const {
  for (Index left = channels_; left > 0; left -= length_, job.input += length_, job.output += start(1)) {
    job.values = std::min(left, length_);
    simd::quantize_rows(job);
  }
}

double Segments::quantizing_cycles(const Machine& machine) const {
  return 1.7 * static_cast<double>(machine.vectors(channels_)) + 3.5 * static_cast<double>(count());
}

double Segments::multiplying_cycles(Index vectors, const Machine& machine) const {
  constexpr double kFinishCycles = 2.5;
  const double words_in_cycle = needs_corrections(vectors * machine.lanes, machine) ? 2.6
                                : machine.int16 == simd::Int16Unit::kPlain          ? 1.6
                                                                                    : 2;
  return static_cast<double>(vectors) * (static_cast<double>(simd::words_for(channels_)) / words_in_cycle +
                                         kFinishCycles * static_cast<double>(count()));
}

void pack_segments(const Segments& segments, const Panel& panel, Range inputs, Index matrices, const float* floats,
                   float* packed) {
  packed +=
      matrices * segments.all_words() * panel.start + segments.start(inputs.begin / segments.length()) * panel.width;
  for (Index i = 0; i < matrices; ++i) {
    simd::quantize_columns(floats + i * inputs.size() * panel.width, inputs.size(), panel.width,
                           packed + i * segments.all_words() * panel.width);
  }
}

}  // namespace netc::cpu
