#include "base/instruction_set.h"

namespace netc {

InstructionSet best_instruction_set() {
#ifdef __x86_64__
  __builtin_cpu_init();  // Its answers allow for what the operating system has enabled.
  if (!__builtin_cpu_supports("sse4.2")) return InstructionSet::kBaseline;
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")))
    return InstructionSet::kSse4;
  if (!(__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")))
    return InstructionSet::kAvx2;
  return InstructionSet::kAvx512;
#else
  return InstructionSet::kBaseline;
#endif
}

}  // namespace netc
