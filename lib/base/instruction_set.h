#pragma once

#include <array>
#include <atomic>

// Which compiled form of an inner loop runs. Highway's own dispatch asks for AES and PCLMULQDQ, which virtual machines
// often hide, and its library spends 3 ms on calibrating a timer as it loads.
namespace netc {

// Each includes those before it. The baseline is what the compiler may assume: NEON on Arm, and scalars on x86.
enum class InstructionSet { kBaseline, kSse4, kAvx2, kAvx512 };

// Of this processor, unless the variable NETC_MAX_ISA holds it lower.
InstructionSet best_instruction_set();

// Whether the processor has VNNI in vectors of that width, and NETC_MAX_ISA allows it.
bool has_vnni(InstructionSet set);

// The best, unless a test lowers it.
inline std::atomic<InstructionSet>& chosen_instruction_set() {
  static std::atomic<InstructionSet> chosen = best_instruction_set();
  return chosen;
}

// `forms` are in the enumeration's order, and null where they were not compiled.
template <class Function>
Function* chosen_form(const std::array<Function*, 4>& forms) {
  auto index = static_cast<std::size_t>(chosen_instruction_set().load(std::memory_order_relaxed));
  while (forms[index] == nullptr) --index;
  return forms[index];
}

}  // namespace netc

// The forms of a function that Highway has compiled for each of its targets, and the chosen one.
#define NETC_FORMS(function) \
  { &HWY_STATIC_DISPATCH(function), HWY_CHOOSE_SSE4(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_AVX3(function) }
#define NETC_DISPATCH(function) ::netc::chosen_form<decltype(HWY_STATIC_DISPATCH(function))>(NETC_FORMS(function))
