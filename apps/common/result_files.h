#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>

#include "api/model_files.h"

namespace netc::app {

// What "-" stands for.
inline constexpr std::string_view kStandardOutput = "/dev/stdout";

bool is_standard_output(const std::filesystem::path& path);

// The places of one command's results, which are checked before its work begins.
class ResultFiles {
 public:
  explicit ResultFiles(Paths sources, bool prints_json = false)
      : sources_(std::move(sources)), output_is_taken_(prints_json) {}

  // Throws unless a file of the kind that has this extension can go there, and destroys nothing of another kind. An
  // empty path is no result. If it is standard output, all that is printed from now on goes to standard error.
  void claim(const std::filesystem::path& path, std::string_view extension);

 private:
  Paths sources_;
  bool output_is_taken_;
  std::set<std::filesystem::path> taken_;
};

// "wrote model.netc" as a line, or nothing for standard output.
std::string wrote_line(const std::filesystem::path& path);

}  // namespace netc::app
