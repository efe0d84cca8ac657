#include "base/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "base/available_memory.h"
#include "base/error.h"

namespace netc {

std::shared_ptr<float> allocate_floats(Index count) {
  constexpr Index kHugePageBytes = 2 << 20;
  const Index wanted = std::max<Index>(count, 1) * Index{sizeof(float)};
  require_memory(wanted, "the values of one blob");
  const Index alignment = wanted >= kHugePageBytes ? kHugePageBytes : kAlignmentBytes;
  void* memory = std::aligned_alloc(alignment, round_up(wanted, alignment));
  if (memory == nullptr)
    fail(ErrorKind::kDevice, "out of memory for {} MB; use a smaller input or batch", wanted >> 20);
#ifdef MADV_HUGEPAGE
  if (alignment == kHugePageBytes) madvise(memory, wanted, MADV_HUGEPAGE);
#endif
  return {static_cast<float*>(memory), std::free};
}

}  // namespace netc
