#pragma once

#include <stdexcept>
#include <string>

#include "netc/api.h"

namespace netc {

// What the user has to change.
enum class ErrorKind { kFile, kModel, kInput, kDevice, kUsage };

// Where a problem lies. Parts that are unknown stay empty.
struct Location {
  std::string file;
  int line = 0;
  std::string layer;
};

// The one exception type. what() reads "file:line: layer 'name': cause".
class NETC_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, std::string cause, Location location = {});

  ErrorKind kind() const { return kind_; }
  const std::string& cause() const { return cause_; }
  const Location& location() const { return location_; }

  // This error, with the parts of its location that are still unknown taken from `context`.
  Error within(const Location& context) const;

 private:
  ErrorKind kind_;
  std::string cause_;
  Location location_;
};

}  // namespace netc
