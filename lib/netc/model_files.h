#pragma once

#include <filesystem>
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

// Opens those that are not held yet, so that it no longer matters if they are replaced or removed.
ModelFiles hold(ModelFiles files);

// Whether a DNNMark configuration has the prototxt's place.
bool is_dnnmark(const ModelFiles& files);

// The caffemodels in the prototxt's folder that have its stem or, if none has, all of them.
Paths candidate_weights(const std::filesystem::path& prototxt);

// Throws unless the current folder has exactly one.
std::filesystem::path only_netc_file();

// Throws if writing to `output` would replace one of `sources`, or any prototxt or caffemodel.
void refuse_to_overwrite(const std::filesystem::path& output, const Paths& sources = {});

// The first few file names, for a message.
std::string list_names(const Paths& paths);

}  // namespace netc
