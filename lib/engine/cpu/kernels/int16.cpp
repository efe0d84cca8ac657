#include "cpu/kernels/int16.h"

namespace netc::cpu {

Segments::Segments(Index channels, Index longest)
    : channels_(channels), length_(round_up(ceil_div(channels, ceil_div(channels, longest)), 2 * kAlignmentFloats)) {}

void Segments::quantize(simd::RowQuantization job) const {
  for (Index left = channels_; left > 0; left -= length_, job.input += length_, job.output += start(1)) {
    job.values = std::min(left, length_);
    simd::quantize_rows(job);
  }
}

simd::Int16Unit Segments::unit_for(Index columns, const Machine& machine) const {
  constexpr Index kLeastProducts = 48;  // Fewer do not repay a row's correction.
  const Index vectors = machine.vectors(columns);
  // A single vector waits for its loads, and not for the multipliers.
  const bool pays = vectors > 1 && vectors * words(0) >= kLeastProducts;
  return pays ? machine.int16 : std::min(machine.int16, simd::Int16Unit::kVnni);
}

double Segments::quantizing_cycles(Index columns, const Machine& machine) const {
  const double segment_cycles = needs_corrections(columns, machine) ? 6 : 3.5;
  return 2.7 * static_cast<double>(machine.vectors(channels_)) + segment_cycles * static_cast<double>(count());
}

double Segments::multiplying_cycles(Index columns, const Machine& machine) const {
  const Index vectors = machine.vectors(columns);
  const double words_in_cycle = needs_corrections(columns, machine)                        ? 2.6
                                : machine.int16 == simd::Int16Unit::kPlain || vectors == 1 ? 1.6
                                                                                           : 2;
  const double finishing = 1.5 * static_cast<double>(vectors + ceil_div(vectors, machine.strip_vectors));
  return static_cast<double>(vectors * simd::words_for(channels_)) / words_in_cycle +
         finishing * static_cast<double>(count());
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
