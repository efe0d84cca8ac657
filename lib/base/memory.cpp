#include "base/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "base/available_memory.h"
#include "base/error.h"

namespace netc {
namespace {

constexpr Index kHugePageBytes = 2 << 20;

[[noreturn]] void fail_for_memory(Index bytes) {
  fail(ErrorKind::kDevice, "out of memory for {} MB; use a smaller input or batch", bytes >> 20);
}

}  // namespace

std::shared_ptr<float> allocate_floats(Index count) {
  const Index wanted = std::max<Index>(count, 1) * Index{sizeof(float)};
  require_memory(wanted, "the values of one blob");
  const Index alignment = wanted >= kHugePageBytes ? kHugePageBytes : kAlignmentBytes;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, round_up(wanted, kAlignmentBytes)) != 0) fail_for_memory(wanted);
  if (alignment == kHugePageBytes) madvise(memory, wanted, MADV_HUGEPAGE);
  return {static_cast<float*>(memory), std::free};
}

std::shared_ptr<float> allocate_pages(Index count) {
  const auto wanted = static_cast<std::size_t>(count) * sizeof(float);
  if (wanted < kHugePageBytes) return allocate_floats(count);
  require_memory(static_cast<Index>(wanted), "the net's blobs at this input size");
  const std::size_t size = wanted + kHugePageBytes;
  void* const mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) fail_for_memory(static_cast<Index>(wanted));
  void* start = mapping;
  std::size_t room = size;
  madvise(std::align(kHugePageBytes, wanted, start, room), wanted, MADV_HUGEPAGE);
  return {static_cast<float*>(start), [=](float*) { munmap(mapping, size); }};
}

}  // namespace netc
