// A small net's first run spends a third of its time on faulting in fresh pages, 4 KB at a time.

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>

namespace {

constexpr std::size_t kHugePageBytes = 2 << 20;
constexpr std::size_t kAdvisedBytes = 48 * kHugePageBytes;

void* volatile spacer = nullptr;

// Grows the heap once, and has what follows its next boundary backed by huge pages. Only those in use take memory.
[[gnu::constructor(101)]] void put_heap_on_huge_pages() {
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {  // These count the room ahead as used.
    if (rlimit limit{}; getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) return;
  }
  mallopt(M_TOP_PAD, kAdvisedBytes + kHugePageBytes);
  mallopt(M_MMAP_THRESHOLD, 2 * kHugePageBytes);
  constexpr std::size_t kMoreThanIsLeft = 256 << 10;
  auto* const top = static_cast<std::byte*>(std::malloc(kMoreThanIsLeft));
  if (top == nullptr) return;
  const std::size_t gap = kHugePageBytes - reinterpret_cast<std::uintptr_t>(top + kMoreThanIsLeft) % kHugePageBytes;
  madvise(top + kMoreThanIsLeft + gap, kAdvisedBytes, MADV_HUGEPAGE);
  spacer = std::realloc(top, kMoreThanIsLeft + gap);  // Never touched, so that later blocks start at the boundary.
}

}  // namespace
