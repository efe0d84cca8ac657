#include "api/assignment.h"

#include "base/error.h"

namespace netc {

std::optional<NamedFile> split_after(const std::vector<std::string>& names, const std::string& text) {
  std::optional<NamedFile> best;
  for (const std::string& name : names) {
    if (text.starts_with(name + '=') && (!best || name.size() > best->name.size()))
      best = {name, text.substr(name.size() + 1)};
  }
  return best;
}

NamedFile split_assignment(const std::vector<std::string>& names, const std::string& text, std::string_view usage) {
  std::optional<NamedFile> split = split_after(names, text);
  if (!split && !text.starts_with('=')) split = split_after({text.substr(0, text.find('='))}, text);
  if (!split || split->file.empty()) fail(ErrorKind::kUsage, "{}, but got '{}'", usage, text);
  return *split;
}

}  // namespace netc
