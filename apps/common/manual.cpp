#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "base/file.h"
#include "common/help.h"
#include "netc/version.h"

namespace netc::app {
namespace {

constexpr std::string_view kExitStatus = R"(.SH EXIT STATUS
.TP
0
Done.
.TP
1
The model, an input or the device was refused, a result could not be written, or a check failed.
.TP
2
Wrong usage.
)";

// The leading mark keeps a first dot or quote from being read as a request.
std::string roff(std::string_view text) {
  std::string escaped = R"(\&)";
  for (const char letter : text) {
    escaped += letter == '\\' ? R"(\e)" : letter == '-' ? R"(\-)" : std::string(1, letter);
  }
  return escaped;
}

std::string paragraph(std::string_view bold, std::string_view italic, std::string_view description) {
  return fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", roff(bold), bold.empty() ? "" : " ", roff(italic),
                     roff(description));
}

std::string synopsis_of(const CLI::App& command, const std::string& typed) {
  std::string text =
      fmt::format(".SH SYNOPSIS\n\\fB{}\\fR{} [OPTIONS]", typed, command.get_subcommands({}).empty() ? "" : " COMMAND");
  for (const CLI::Option* option : command.get_options(&CLI::Option::get_positional))
    text += " " + roff(option->get_option_text());
  return text + '\n';
}

std::string options_of(const CLI::App& command) {
  std::string text = ".SH OPTIONS\n";
  std::string group;
  for (const CLI::Option* option : command.get_options()) {
    const std::string names = option->nonpositional() ? option->get_name(false, true) : "";
    if (!names.empty() && std::exchange(group, option->get_group()) != option->get_group())
      text += fmt::format(".SS {}\n", roff(group));
    text += paragraph(names, option->get_option_text(), option->get_description());
  }
  return text;
}

std::string examples_of(const CLI::App& command) {
  std::istringstream lines(command.get_footer());
  std::string line;
  if (!std::getline(lines, line)) return {};
  std::string text = ".SH EXAMPLES\n.nf\n";
  while (std::getline(lines >> std::ws, line)) text += roff(line) + '\n';
  return text + ".fi\n";
}

void write_page(const CLI::App& command, const std::string& typed, const std::filesystem::path& folder) {
  std::string name = typed;
  std::ranges::replace(name, ' ', '-');
  std::string text = fmt::format(".TH {} 1 \"\" \"netc {}\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n{}", name, version(),
                                 name, roff(command.get_description()), synopsis_of(command, typed));
  if (!command.get_subcommands({}).empty()) text += ".SH COMMANDS\n";
  for (const CLI::App* child : command.get_subcommands({})) {
    text += paragraph(child->get_name(), "",
                      fmt::format("{}. See {}-{}(1).", child->get_description(), name, child->get_name()));
    write_page(*child, fmt::format("{} {}", typed, child->get_name()), folder);
  }
  write_file(folder / (name + ".1"),
             fmt::format("{}{}{}{}", text, options_of(command), kExitStatus, examples_of(command)));
}

}  // namespace

void write_manual_pages(const CLI::App& program, const std::filesystem::path& folder) {
  make_folders(folder);
  write_page(program, program.get_name(), folder);
}

}  // namespace netc::app
