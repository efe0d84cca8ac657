#include "common/manual.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "base/file.h"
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

std::string synopsis_of(const CommandWords& command, const std::string& typed) {
  std::string text =
      fmt::format(".SH SYNOPSIS\n\\fB{}\\fR{} [OPTIONS]", typed, command.commands.empty() ? "" : " COMMAND");
  for (const OptionWords& option : command.options) {
    if (option.names.empty()) text += " " + roff(option.value);
  }
  return text + '\n';
}

std::string options_of(const CommandWords& command) {
  std::string text = ".SH OPTIONS\n";
  std::set<std::string> groups;
  for (const OptionWords& first : command.options) {
    if (!groups.insert(first.group).second) continue;
    if (first.group != "Options") text += fmt::format(".SS {}\n", roff(first.group));
    for (const OptionWords& option : command.options) {
      if (option.group != first.group) continue;
      text += paragraph(fmt::format("{}", fmt::join(option.names, ", ")), option.value, option.description);
    }
  }
  return text;
}

std::string examples_of(const CommandWords& command) {
  std::istringstream lines(command.footer);
  std::string line;
  if (!std::getline(lines, line)) return {};
  std::string text = ".SH EXAMPLES\n.nf\n";
  while (std::getline(lines >> std::ws, line)) text += roff(line) + '\n';
  return text + ".fi\n";
}

void write_page(const CommandWords& command, const std::string& typed, const std::filesystem::path& folder) {
  std::string name = typed;
  std::ranges::replace(name, ' ', '-');
  std::string text = fmt::format(".TH {} 1 \"\" \"netc {}\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n{}", name, version(),
                                 name, roff(command.description), synopsis_of(command, typed));
  if (!command.commands.empty()) text += ".SH COMMANDS\n";
  for (const CommandWords& child : command.commands) {
    text += paragraph(child.name, "", fmt::format("{}. See {}-{}(1).", child.description, name, child.name));
    write_page(child, fmt::format("{} {}", typed, child.name), folder);
  }
  write_file(folder / (name + ".1"),
             fmt::format("{}{}{}{}", text, options_of(command), kExitStatus, examples_of(command)));
}

}  // namespace

void write_manual_pages(const CommandWords& program, const std::filesystem::path& folder) {
  make_folders(folder);
  write_page(program, program.name, folder);
}

}  // namespace netc::app
