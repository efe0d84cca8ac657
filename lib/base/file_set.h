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
  void add(const std::filesystem::path& path, std::string_view bytes) { add(path, std::span(&bytes, 1)); }
  // If one cannot take its place, those before it give theirs back.
  void commit();

 private:
  class Pending;
  std::list<Pending> pending_;
};

}  // namespace netc
