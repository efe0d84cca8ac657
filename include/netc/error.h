#pragma once

#include <stdexcept>
#include <string>

#include "netc/diagnostic.h"

namespace netc {

// What the user has to change.
enum class ErrorKind { kFile, kModel, kInput, kDevice, kUsage };

// The one exception type. what() reads "file:line: layer 'name': cause; remedy", and names options as C++ does.
class NETC_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, Diagnostic diagnostic);
  Error(ErrorKind kind, Diagnostic diagnostic, Location location);  // In place of the diagnostic's own.

  ErrorKind kind() const { return kind_; }
  const Diagnostic& diagnostic() const { return diagnostic_; }
  const Location& location() const { return diagnostic_.location; }
  // what() without the location.
  const std::string& cause() const { return cause_; }

  // This error, with the parts of its location that are still unknown taken from `context`.
  Error within(const Location& context) const;

 private:
  ErrorKind kind_;
  Diagnostic diagnostic_;
  std::string cause_;
};

}  // namespace netc
