#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "base/error.h"

namespace netc {

// The lines of a UTF-8 file that are not blank, one at a time, without the white space around them.
class TextLines {
 public:
  explicit TextLines(const std::filesystem::path& path);

  std::optional<std::string> next();

  // Of the line that was read last.
  const Location& location() const { return location_; }

 private:
  std::string read_line();

  std::filebuf file_;
  Location location_;
};

}  // namespace netc
