#include "cpu/simd/target.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/target.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {

namespace {

Int16Unit int16_unit() {
#if NETC_HAS_INT16
  if (!has_vnni(chosen_instruction_set())) return Int16Unit::kPlain;
  return kAddsToMultiply && __builtin_cpu_is("amd") ? Int16Unit::kVnniAndAdders : Int16Unit::kVnni;
#else
  return Int16Unit::kNone;
#endif
}

}  // namespace

Target current_target() {
  return {HWY_TARGET <= HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET),
          kLanes,
          kStripVectors,
          kPairedVectors,
          kSkippingVectors,
          int16_unit()};
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(current_target);
