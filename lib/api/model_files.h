#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace netc {

using Paths = std::vector<std::filesystem::path>;

// Either `netc`, or one or both of Caffe's files.
struct ModelFiles {
  std::filesystem::path prototxt;
  std::filesystem::path caffemodel;
  std::filesystem::path netc;
  HeldFiles held;
  bool in_memory = false;  // The paths are then only names for messages.

  // Those that are set. The first is the one that describes the net.
  Paths all() const;
  // That one, or empty for a net that was built in code.
  std::filesystem::path main() const;
};

// Takes a prototxt with an optional caffemodel after it, a caffemodel alone, or a .netc file.
// Throws for anything else, and says what the files seem to be.
ModelFiles name_model(std::span<const std::filesystem::path> paths);

// The same for the files' contents, which it copies. `caffemodel` may be empty.
ModelFiles files_in_memory(std::string_view first, std::string_view caffemodel = {});

// Opens those that are not held yet, so that it no longer matters if they are replaced or removed. One that its
// size or its start rules out is refused unread.
ModelFiles hold(ModelFiles files);

// Whether a DNNMark configuration has the prototxt's place.
bool is_dnnmark(const ModelFiles& files);

// Sorted. Hidden files do not count, such as the "._" companions that macOS leaves in archives.
Paths files_in(const std::filesystem::path& folder);

// Throws unless the current folder has exactly one.
std::filesystem::path only_netc_file();

// Guards a command's sources, and any prototxt or caffemodel, against its results.
class OverwriteGuard {
 public:
  explicit OverwriteGuard(const Paths& sources);
  // Throws if writing there would replace one.
  void check(const std::filesystem::path& output) const;

 private:
  std::set<std::pair<std::uint64_t, std::uint64_t>> sources_;  // Devices and inodes.
};

// The same for one result.
inline void refuse_to_overwrite(const std::filesystem::path& output, const Paths& sources = {}) {
  OverwriteGuard(sources).check(output);
}

// The first few file names, for a message.
std::string list_names(const Paths& paths);

}  // namespace netc
