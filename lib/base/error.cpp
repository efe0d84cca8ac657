#include "base/error.h"

namespace netc {
namespace {

Diagnostic located(Diagnostic diagnostic, Location location) {
  diagnostic.location = std::move(location);
  return diagnostic;
}

}  // namespace

Error::Error(ErrorKind kind, Diagnostic diagnostic)
    : std::runtime_error(diagnostic.describe(as_member)),
      kind_(kind),
      diagnostic_(std::move(diagnostic)),
      cause_(diagnostic_.message(as_member)) {}

Error::Error(ErrorKind kind, Diagnostic diagnostic, Location location)
    : Error(kind, located(std::move(diagnostic), std::move(location))) {}

Error Error::within(const Location& context) const {
  Location merged = location();
  if (merged.file.empty()) {
    merged.file = context.file;
    if (merged.line == 0) merged.line = context.line;
  }
  if (merged.layer.empty()) merged.layer = context.layer;
  return {kind_, diagnostic_, merged};
}

std::string with_flags(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return ours == nullptr ? error.what() : ours->diagnostic().describe(as_flag);
}

}  // namespace netc
