#pragma once

#include <filesystem>

#include "importer/importer.h"

namespace netc::caffe {

// Throws, saying what the file seems to be instead, unless it is of the kind wanted and within its size limit.
// It tells that by the file's start, since opening may copy it.
FileBytes open_as(FileKind wanted, const std::filesystem::path& path, const HeldFiles& held);

}  // namespace netc::caffe
