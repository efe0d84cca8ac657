#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <string_view>

namespace netc {

// The deleter of a file's read-only mapping, by which a shared pointer to one is known.
struct FileMapping {
  std::size_t size = 0;

  void operator()(void* address) const { munmap(address, size); }

  // The pages that lie wholly within `part` leave the process's memory. They come back when they are read.
  static void release(std::string_view part) {
    const auto page = static_cast<std::size_t>(getpagesize());
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(part.data()) % page;
    constexpr std::size_t kWorthACall = 128 << 10;  // Each interrupts the process's other cores.
    if (part.size() < skipped + page || part.size() < kWorthACall) return;
    madvise(const_cast<char*>(part.data()) + skipped, (part.size() - skipped) / page * page, MADV_DONTNEED);
  }
};

}  // namespace netc
