#include "base/available_memory.h"

#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <string>

#include "base/control_groups.h"
#include "base/error.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

constexpr Index kUnlimited = std::numeric_limits<Index>::max();
constexpr Index kKibibyte = 1024;

// What follows `key` on the first line that starts with it.
std::optional<std::string> line_after(const fs::path& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return std::nullopt;
}

std::optional<Index> number_after(const fs::path& path, std::string_view key = "") {
  Index number = 0;
  if (std::istringstream(line_after(path, key).value_or("")) >> number) return number;
  return std::nullopt;
}

Index left_in_machine() {
  const std::optional<Index> free = number_after("/proc/meminfo", "MemAvailable:");
  return free ? (*free + number_after("/proc/meminfo", "SwapFree:").value_or(0)) * kKibibyte : kUnlimited;
}

// A group's cached files give way to its processes, so only their own pages count as used.
Index left_in_group(const fs::path& group, std::string_view limit_file, std::string_view used_key) {
  const std::optional<Index> limit = number_after(group / limit_file);
  return limit ? *limit - number_after(group / "memory.stat", used_key).value_or(0) : kUnlimited;
}

Index left_in_container() {
  Index least = kUnlimited;
  for (const fs::path& group : control_groups("memory")) {
    least = std::min({least, left_in_group(group, "memory.max", "anon "),
                      left_in_group(group, "memory.limit_in_bytes", "total_rss ")});
  }
  return least;
}

Index left_in_process() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur >= static_cast<rlim_t>(kUnlimited)) return kUnlimited;
  return static_cast<Index>(limit.rlim_cur) - number_after("/proc/self/status", "VmSize:").value_or(0) * kKibibyte;
}

}  // namespace

Index available_memory() {
  return std::max<Index>(0, std::min({left_in_machine(), left_in_container(), left_in_process()}));
}

void require_memory(Index bytes, std::string_view what) {
  constexpr Index kWorthAsking = 64 << 20;  // Asking reads several files, which a small net's start would feel.
  constexpr Index kMegabyte = 1'000'000;
  if (bytes < kWorthAsking) return;
  if (const Index available = available_memory(); bytes > available) {
    fail(ErrorKind::kDevice, "{} need {} MB of memory, and only {} MB are free", what, bytes / kMegabyte,
         available / kMegabyte);
  }
}

}  // namespace netc
