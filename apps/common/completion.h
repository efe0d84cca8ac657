#pragma once

#include <string>
#include <vector>

namespace netc::app {

enum class Shell { kBash, kZsh };

struct OptionWords {
  std::string name;
  std::string value;  // As the help shows it. Its choices, if it has any, are joined by '|'.
};

struct CommandWords {
  std::string name;
  std::vector<OptionWords> options;
  std::vector<CommandWords> commands;
};

// Completes commands, options and their choices, and leaves file names to the shell.
std::string completion_script(const CommandWords& program, Shell shell);

}  // namespace netc::app
