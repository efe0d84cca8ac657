#pragma once

#include <string_view>

#include "base/shape.h"

// The inner loops. Each is written once with Highway and compiled for every instruction set;
// the functions declared in this folder call the best one that the processor has.
namespace netc::cpu::simd {

struct Target {
  std::string_view name;
  Index lanes = 1;             // Floats in a vector.
  Index strip_vectors = 1;     // The widest tile of multiply().
  Index paired_vectors = 0;    // The same with paired depths, in vectors of weights.
  Index skipping_vectors = 0;  // The same with zeros skipped.
};

Target current_target();

}  // namespace netc::cpu::simd
