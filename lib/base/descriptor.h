#pragma once

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "base/error.h"

namespace netc {

// An open file, unless its number is negative.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int get() const { return number_; }

 private:
  int number_;
};

[[noreturn]] inline void fail_with_errno(const std::filesystem::path& path, std::string_view action) {
  throw Error(ErrorKind::kFile, fmt::format("cannot {} it: {}", action, std::generic_category().message(errno)),
              {path});
}

}  // namespace netc
