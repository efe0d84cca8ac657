#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "base/shape.h"
#include "netc/model_files.h"

namespace netc {

struct PictureEntry {
  std::string name;  // For the results: as its list has it, or its path within its folder.
  std::filesystem::path path;
  std::optional<Index> truth;
  std::string error;  // Set if it is known already that it cannot be read.
};

// Gives one after another, and then nothing.
using PictureSource = std::function<std::optional<PictureEntry>()>;

// Whether it is a folder, or is named as a list of pictures is.
bool holds_many_pictures(const std::filesystem::path& path);

// Each place is a folder, a list or a picture. Few of their entries are held at a time, however many there are.
// A list's paths start at `root` or, if that is empty, beside the list or else in the current folder.
PictureSource open_pictures(Paths places, const std::filesystem::path& root = {});

}  // namespace netc
