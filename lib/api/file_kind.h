#pragma once

#include <filesystem>

#include "formats/formats.h"

namespace netc {

// What the file's extension, in any letter case, says that it is.
FileKind kind_by_name(const std::filesystem::path& path);

// What the file is by its contents or, where they do not tell, by its name. A damaged file so reaches the reader that
// can best say what is wrong with it. Throws if the file cannot be opened.
FileKind kind_of(const std::filesystem::path& path);

// Whether files of this kind are a model or part of one.
bool is_model(FileKind kind);

}  // namespace netc
