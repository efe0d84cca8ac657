#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace netc::cpu {

// While it lives, this thread takes denormal numbers as zero. Trained nets hold many, and they can cost 100 cycles
// each.
class FlushDenormals {
 public:
  FlushDenormals() : saved_(mode()) {
    if (changes()) set_mode(saved_ | kFlushBits);
  }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() {
    if (changes()) set_mode(saved_);
  }

 private:
  bool changes() const { return (saved_ & kFlushBits) != kFlushBits; }

#if defined(__x86_64__)
  static constexpr std::uint64_t kFlushBits = 0x8040;  // MXCSR's flush-to-zero and denormals-are-zero.
  static std::uint64_t mode() { return _mm_getcsr(); }
  static void set_mode(std::uint64_t bits) { _mm_setcsr(bits); }
#elif defined(__aarch64__)
  static constexpr std::uint64_t kFlushBits = 1U << 24U;  // FPCR's FZ.
  static std::uint64_t mode() {
    std::uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void set_mode(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#else
  static constexpr std::uint64_t kFlushBits = 0;
  static std::uint64_t mode() { return 0; }
  static void set_mode(std::uint64_t /*bits*/) {}
#endif

  std::uint64_t saved_;
};

}  // namespace netc::cpu
