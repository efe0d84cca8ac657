#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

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
class Error : public std::runtime_error {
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

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> cause, Args&&... args) {
  throw Error(kind, fmt::format(cause, std::forward<Args>(args)...));
}

// Runs `work`, and places any Error that it throws within `context`.
template <class Work>
decltype(auto) within(const Location& context, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const Error& error) {
    throw error.within(context);
  }
}

}  // namespace netc
