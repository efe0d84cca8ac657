#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace netc {

// Results that are slow to make, kept between runs in $XDG_CACHE_HOME/netc, or else ~/.cache/netc.
// Any number of processes may share it. It never throws: whatever goes wrong makes an entry missing.
class UserCache {
 public:
  // `section` names a folder within it.
  explicit UserCache(std::string_view section);

  // The key is any bytes, and says everything that the value depends on.
  std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view value) const;

  // Makes its folder if that is missing.
  bool is_writable() const;

 private:
  std::filesystem::path path_of(std::string_view key) const;

  std::filesystem::path folder_;  // Empty if the user has none.
};

}  // namespace netc
