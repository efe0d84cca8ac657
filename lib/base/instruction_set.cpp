#include "base/instruction_set.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "base/error.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace netc {
namespace {

struct IsaLimit {
  std::string_view name;
  InstructionSet set;
  bool vnni;
};

IsaLimit isa_limit() {
  constexpr IsaLimit kLimits[] = {{"sse4", InstructionSet::kSse4, false},
                                  {"avx2", InstructionSet::kAvx2, false},
                                  {"avx2_vnni", InstructionSet::kAvx2, true},
                                  {"avx512", InstructionSet::kAvx512, false},
                                  {"", InstructionSet::kAvx512, true}};
  const char* variable = std::getenv("NETC_MAX_ISA");
  const std::string_view name = variable != nullptr ? variable : "";
  const IsaLimit* limit = std::ranges::find(kLimits, name, &IsaLimit::name);
  if (limit == std::end(kLimits))
    fail(ErrorKind::kUsage, "NETC_MAX_ISA is '{}'; unset it, or give sse4, avx2, avx2_vnni or avx512", name);
  return *limit;
}

InstructionSet supported_instruction_set() {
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

}  // namespace

InstructionSet best_instruction_set() { return std::min(supported_instruction_set(), isa_limit().set); }

bool has_vnni([[maybe_unused]] InstructionSet set) {
#ifdef __x86_64__
  if (set < InstructionSet::kAvx2 || !isa_limit().vnni) return false;
  if (set == InstructionSet::kAvx512) return __builtin_cpu_supports("avx512vnni");
  // Older versions of clang cannot ask for this one by name.
  unsigned features[4] = {};
  return __get_cpuid_count(7, 1, features, features + 1, features + 2, features + 3) != 0 &&
         (features[0] & bit_AVXVNNI) != 0;
#else
  return false;
#endif
}

}  // namespace netc
