#include "base/user_cache.h"

#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/bytes.h"
#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"

// An entry is a checksum of its key and value, and then the value.
namespace netc {
namespace {

namespace fs = std::filesystem;

// The XDG specification says to ignore a relative path.
fs::path absolute_path_in(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr && fs::path(value).is_absolute() ? value : "";
}

std::uint64_t checksum(std::string_view key, std::string_view value) { return hash_bytes(std::array{key, value}); }

}  // namespace

UserCache::UserCache(std::string_view section) {
  if (const fs::path named = absolute_path_in("XDG_CACHE_HOME"); !named.empty()) {
    folder_ = named / "netc" / section;
  } else if (const fs::path home = absolute_path_in("HOME"); !home.empty()) {
    folder_ = home / ".cache" / "netc" / section;
  }
}

std::optional<std::string> UserCache::find(std::string_view key) const {
  std::error_code unreadable;
  const fs::path path = path_of(key);
  if (folder_.empty() || !fs::exists(path, unreadable)) return {};
  try {
    const FileBytes file(path);
    if (file.bytes().size() < sizeof(std::uint64_t)) return {};
    const std::string_view value = file.bytes().substr(sizeof(std::uint64_t));
    if (read_unaligned<std::uint64_t>(file.bytes().data()) != checksum(key, value)) return {};
    return std::string(value);
  } catch (const Error&) {
    return {};
  }
}

void UserCache::store(std::string_view key, std::string_view value) const {
  if (!is_writable()) return;
  const std::uint64_t sum = checksum(key, value);
  try {
    write_file(path_of(key), std::array{bytes_of(std::span(&sum, 1)), value});
  } catch (const std::runtime_error&) {
    return;  // The next run makes the value again.
  }
}

bool UserCache::is_writable() const {
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  return fs::is_directory(folder_, ignored) && access(folder_.c_str(), W_OK) == 0;
}

fs::path UserCache::path_of(std::string_view key) const { return folder_ / fmt::format("{:016x}", hash_bytes(key)); }

}  // namespace netc
