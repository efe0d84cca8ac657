#pragma once

#include <string>
#include <vector>

// A program's help, taken apart for the completion script and the manual pages.
namespace netc::app {

struct OptionWords {
  std::vector<std::string> names;  // With their dashes. None for an argument that goes by its position.
  std::string value;               // As the help shows it. Its choices, if it has any, are joined by '|'.
  std::string description;
  std::string group;
};

struct CommandWords {
  std::string name;
  std::string description;
  std::string footer;  // A heading, and then an example on each line.
  std::vector<OptionWords> options;
  std::vector<CommandWords> commands;
};

}  // namespace netc::app
