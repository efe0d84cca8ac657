#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string_view>

namespace netc {

// A whole regular file, mapped read-only. Copies share the mapping.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  // The same for a file that exists only as these bytes, which it copies.
  static MappedFile holding(std::string_view bytes);

  std::string_view bytes() const { return bytes_; }
  // Keeps bytes() valid, as Tensor::view needs.
  const std::shared_ptr<const void>& owner() const { return mapping_; }

 private:
  MappedFile() = default;

  std::shared_ptr<const void> mapping_;
  std::string_view bytes_;
};

// Files that are mapped already, by their paths, at which they need not exist.
using HeldFiles = std::map<std::filesystem::path, MappedFile>;

// The held file, if it is one.
MappedFile open_file(const std::filesystem::path& path, const HeldFiles& held);

// Writes the parts one after another. The path holds either what it held before or all of them, whatever happens.
void write_file(const std::filesystem::path& path, std::span<const std::string_view> parts);
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Removes what a write_file that was killed may have left in the folder. Those still at work are not disturbed.
void remove_abandoned_files(const std::filesystem::path& folder);

// Makes the folder and its parents, as far as they are missing.
void make_folders(const std::filesystem::path& folder);

}  // namespace netc
