#pragma once

#include <string>

#include "common/command_words.h"

namespace netc::app {

enum class Shell { kBash, kZsh };

// Completes commands, options and their choices, and leaves file names to the shell.
std::string completion_script(const CommandWords& program, Shell shell);

}  // namespace netc::app
