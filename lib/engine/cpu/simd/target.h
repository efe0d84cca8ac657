#pragma once

#include <string_view>

#include "base/instruction_set.h"
#include "base/shape.h"

// The inner loops. Each is written once with Highway, and compiled for every instruction set.
namespace netc::cpu::simd {

template <class Signature>
struct Dispatched;

// A function in all those forms. Calling it calls the best one that the processor has. NETC_EXPORT defines it.
template <class Result, class... Parameters>
struct Dispatched<Result(Parameters...)> {
  std::array<Result (*)(Parameters...), 4> forms;

  Result operator()(Parameters... arguments) const { return chosen_form(forms)(arguments...); }
};

struct Target {
  std::string_view name;
  Index lanes = 1;             // Floats in a vector.
  Index strip_vectors = 1;     // The widest tile of multiply_dense().
  Index paired_vectors = 0;    // The same with paired depths, in vectors of weights.
  Index skipping_vectors = 0;  // The same with zeros skipped.
};

extern const Dispatched<Target()> current_target;

}  // namespace netc::cpu::simd
