#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/formats.h"

namespace netc {

// Takes a net with optional weights after it, weights alone, or a whole model, and finds their importer.
// Throws for anything else, and says what the files seem to be.
ModelFiles name_model(const std::filesystem::path& first, const std::optional<std::filesystem::path>& second = {});

// The same for a program's arguments, with remedies that suit its command line.
ModelFiles name_model(std::span<const std::filesystem::path> arguments);

// The same for the files' contents, which it copies. `weights` may be empty.
ModelFiles files_in_memory(std::string_view first, std::string_view weights = {});

// Opens those that are not held yet, so that it no longer matters if they are replaced or removed. One that its
// size or its start rules out is refused unread. Unless it `copies`, they may stay in place.
ModelFiles hold(ModelFiles files, bool copies = false);

// Sorted. Hidden files do not count, such as the "._" companions that macOS leaves in archives.
Paths files_in(const std::filesystem::path& folder);

// Throws unless the current folder has exactly one.
std::filesystem::path only_netc_file();

// Throws if writing a result would replace one of its sources, or any model that is not converted.
void refuse_to_overwrite(std::span<const std::filesystem::path> outputs, const Paths& sources);
inline void refuse_to_overwrite(const std::filesystem::path& output, const Paths& sources = {}) {
  refuse_to_overwrite(std::span(&output, 1), sources);
}

// The first few file names, for a message.
std::string list_names(const Paths& paths);

}  // namespace netc
