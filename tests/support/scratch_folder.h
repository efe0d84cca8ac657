#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace netc::test {

// A new, empty folder that goes when this does.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  // Makes the folders that the name leads through, and returns the file's path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

std::string contents_of(const std::filesystem::path& path);

// A file of the project, such as "models/digits.prototxt".
std::filesystem::path project_file(const std::filesystem::path& name);

}  // namespace netc::test
