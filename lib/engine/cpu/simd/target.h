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

// How a processor multiplies 16-bit integers. Each that has one of these has those before it.
enum class Int16Unit {
  kNone,           // No quicker than floats.
  kPlain,          // A multiplication, and then an addition.
  kVnni,           // Both in one.
  kVnniAndAdders,  // With as many adders again, and registers to feed them.
};

struct Target {
  std::string_view name;
  Index lanes = 1;             // Floats in a vector.
  Index strip_vectors = 1;     // The widest tile of multiply_dense().
  Index paired_vectors = 0;    // The same with paired depths, in vectors of weights.
  Index skipping_vectors = 0;  // The same with zeros skipped.
  Int16Unit int16 = Int16Unit::kNone;
};

extern const Dispatched<Target()> current_target;

}  // namespace netc::cpu::simd
