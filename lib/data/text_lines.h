#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <streambuf>
#include <string>

#include "base/error.h"

namespace netc {

// The lines of a UTF-8 file that are not blank, one at a time, without the white space around them.
class TextLines {
 public:
  explicit TextLines(const std::filesystem::path& path);
  // For a file whose contents are at hand. It copies them.
  TextLines(const std::filesystem::path& path, std::string_view bytes);

  std::optional<std::string> next();

  // Of the line that was read last.
  const Location& location() const { return location_; }

 private:
  std::string read_line();

  std::unique_ptr<std::streambuf> file_;
  Location location_;
};

}  // namespace netc
