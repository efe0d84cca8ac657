#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <string>

// What is made from a program's options. Each option's text shows its value, with any choices joined by '|', and each
// footer is a heading and then an example on each line.
namespace netc::app {

// For --help: the commands come before the options, and no option lists those that it needs or excludes.
class HelpFormatter : public CLI::Formatter {
  std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode mode) const override {
    return make_description(app) + make_usage(app, name) + make_subcommands(app, mode) + make_positionals(app) +
           make_groups(app, mode) + '\n' + make_footer(app);
  }
  std::string make_option_opts(const CLI::Option* option) const override { return " " + option->get_option_text(); }
};

enum class Shell { kBash, kZsh };

// Completes commands, options and their choices, and leaves file names to the shell.
std::string completion_script(const CLI::App& program, Shell shell);

// Writes PROGRAM.1, and PROGRAM-COMMAND.1 for each of its commands.
void write_manual_pages(const CLI::App& program, const std::filesystem::path& folder);

}  // namespace netc::app
