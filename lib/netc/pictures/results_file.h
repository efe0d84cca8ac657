#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "netc/summary_json.h"

namespace netc {

// A file of answers that grows by whole lines, so that a killed run keeps what it had. It is locked while it is open.
// Nothing in it is lost before keep() or clear() is called.
class ResultsFile {
 public:
  explicit ResultsFile(std::filesystem::path path);

  // Calls `take` for each answer that it holds. Throws if it holds anything else, other than a last line that is cut.
  void read(const std::function<void(const StoredAnswer&)>& take);

  // New lines then follow the whole ones that read() has seen.
  void keep();
  void clear();

  void append(std::string line);
  // Waits for the disk.
  void finish();

 private:
  [[noreturn]] void fail_to_write() const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  bool is_regular_ = false;  // A pipe or a device is only written to.
  Index whole_bytes_ = 0;
};

}  // namespace netc
