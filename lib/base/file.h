#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace netc {

class Error;

// The bytes of a regular file, read-only and aligned as tensors are. Copies share them.
class FileBytes {
 public:
  // A private copy, which nothing that later happens to the file can change.
  explicit FileBytes(const std::filesystem::path& path);
  // The same of no more than its first bytes.
  static FileBytes start_of(const std::filesystem::path& path, std::size_t most_bytes = 4096);
  // The same for a file that exists only as these bytes.
  static FileBytes holding(std::string_view bytes);
  // A private copy too, unless the program has called allow_mapping. It is then the file's own pages, which cost
  // nothing until they are read, and change if the file is written into.
  static FileBytes in_place(const std::filesystem::path& path);

  std::string_view bytes() const { return bytes_; }
  // Of the whole file, also if this is only its start.
  std::size_t file_size() const { return bytes_.size() + unread_; }
  // Keeps bytes() valid, as Tensor::view needs.
  const std::shared_ptr<const void>& owner() const { return owner_; }
  // Only such pages come back after they were released.
  bool is_in_place() const { return source_ != nullptr; }
  // Throws unless all that has been read of bytes() is what the file held at first.
  void require_unchanged() const;

 private:
  struct Source;

  FileBytes() = default;
  std::span<char> allocate(std::size_t size);

  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
  std::size_t unread_ = 0;
  std::shared_ptr<const Source> source_;
};

// What a program prints as it fails, and how it exits.
struct FailureReport {
  std::string out;
  std::string err;
  int status = 1;
};

// For a program to call as it starts, since it takes over SIGBUS. Reading what a mapped file has lost ends the program
// with the report that `prepare` gave when the file was mapped.
void allow_mapping(std::function<FailureReport(const Error&)> prepare);

// Files that are open already, by their paths, at which they need not exist.
using HeldFiles = std::map<std::filesystem::path, FileBytes>;

// The held file, if it is one, and otherwise the file in place.
FileBytes open_file(const std::filesystem::path& path, const HeldFiles& held);

// Writes the parts one after another. The path holds either what it held before or all of them, whatever happens.
void write_file(const std::filesystem::path& path, std::span<const std::string_view> parts);
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Removes what a write_file that was killed may have left in the folder. Those still at work are not disturbed.
void remove_abandoned_files(const std::filesystem::path& folder);

// Makes the folder and its parents, as far as they are missing.
void make_folders(const std::filesystem::path& folder);

}  // namespace netc
