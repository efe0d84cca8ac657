#pragma once

#include <filesystem>

#include "common/command_words.h"

namespace netc::app {

// Writes PROGRAM.1, and PROGRAM-COMMAND.1 for each of its commands.
void write_manual_pages(const CommandWords& program, const std::filesystem::path& folder);

}  // namespace netc::app
