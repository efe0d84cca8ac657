#include "base/error.h"

#include <algorithm>

namespace netc {
namespace {

std::string describe(const Location& location, const std::string& cause) {
  std::string text;
  if (!location.file.empty()) {
    text = location.line > 0 ? fmt::format("{}:{}: ", location.file, location.line) : location.file + ": ";
  }
  if (!location.layer.empty()) text += fmt::format("layer '{}': ", location.layer);
  text += cause;
  std::ranges::replace(text, '\0', '?');  // One in a name would end what() there.
  return text;
}

}  // namespace

Error::Error(ErrorKind kind, std::string cause, Location location)
    : std::runtime_error(describe(location, cause)),
      kind_(kind),
      cause_(std::move(cause)),
      location_(std::move(location)) {}

Error Error::within(const Location& context) const {
  Location merged = location_;
  if (merged.file.empty()) {
    merged.file = context.file;
    if (merged.line == 0) merged.line = context.line;
  }
  if (merged.layer.empty()) merged.layer = context.layer;
  return {kind_, cause_, merged};
}

}  // namespace netc
