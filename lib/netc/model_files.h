#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace netc {

using Paths = std::vector<std::filesystem::path>;

// Either `netc`, or one or both of Caffe's files.
struct ModelFiles {
  std::filesystem::path prototxt;
  std::filesystem::path caffemodel;
  std::filesystem::path netc;

  // Those that are set. The first is the one that describes the net.
  Paths all() const;
};

// Takes a prototxt with an optional caffemodel after it, a caffemodel alone, or a .netc file.
// Throws for anything else, and says what the files seem to be.
ModelFiles name_model(std::span<const std::filesystem::path> paths);

// The caffemodels in the prototxt's folder that have its stem or, if none has, all of them.
Paths candidate_weights(const std::filesystem::path& prototxt);

// Throws unless the current folder has exactly one.
std::filesystem::path only_netc_file();

// Throws if writing to `output` would replace one of `sources`, or any prototxt or caffemodel.
void refuse_to_overwrite(const std::filesystem::path& output, const Paths& sources = {});

// The first few file names, for a message.
std::string list_names(const Paths& paths);

}  // namespace netc
