#pragma once

#include <filesystem>
#include <list>
#include <span>
#include <string_view>

namespace netc {

// Files that belong together. None gets its name before all are whole, so a failure leaves the earlier set as it was.
class FileSet {
 public:
  FileSet();
  FileSet(const FileSet&) = delete;
  FileSet& operator=(const FileSet&) = delete;
  ~FileSet();

  // Writes the parts one after another. A device or a pipe gets them at once.
  void add(const std::filesystem::path& path, std::span<const std::string_view> parts);
  void commit();

 private:
  class Pending;
  std::list<Pending> pending_;
};

}  // namespace netc
