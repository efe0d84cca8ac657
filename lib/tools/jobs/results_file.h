#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "jobs/result_json.h"

namespace netc {

// A file of results that grows by whole lines, so that a killed run keeps what it had. It is locked while it is open.
// Writing throws once another program has replaced it or changed its size, since the lines would be lost or mixed.
class ResultsFile {
 public:
  explicit ResultsFile(std::filesystem::path path);

  // Call one of these two first. Each throws if it holds anything but results and a last line that is cut.
  // New lines follow the whole ones that it holds, for each of which `take` is called.
  void resume(const std::function<void(const StoredResult&)>& take);
  // Throws if it holds any, unless `overwrite` is set. They then stay until there is a line to replace them.
  // That error offers to resume if the caller can.
  void start_afresh(bool overwrite, bool can_resume);

  // Cuts off what the first new line would replace.
  void drop_the_rest();
  // `line` ends in a newline.
  void append(std::string_view line);
  // Waits for the disk.
  void finish();

 private:
  void require_unchanged() const;

  std::filesystem::path path_;
  std::filesystem::path absolute_path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  bool is_regular_ = false;  // A pipe or a device is only written to.
  Index bytes_ = 0;          // What it should have now.
  Index kept_bytes_ = 0;     // Those that new lines follow.
};

}  // namespace netc
