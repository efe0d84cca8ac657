#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace netc {

// An option's NAME=FILE.
struct NamedFile {
  std::string name;
  std::string file;
};

// Both parts may hold '=', so this splits after the longest of the names that fits. Gives nothing if none does.
std::optional<NamedFile> split_after(const std::vector<std::string>& names, const std::string& text);

// The same, or else at the first '='. Throws `usage`, such as "-i takes NAME=FILE", if a part is missing.
NamedFile split_assignment(const std::vector<std::string>& names, const std::string& text, std::string_view usage);

template <class Info>
std::vector<std::string> names_of(const std::vector<Info>& ports) {
  std::vector<std::string> names;
  names.reserve(ports.size());
  for (const Info& port : ports) names.push_back(port.name);
  return names;
}

}  // namespace netc
