#include <fmt/core.h>

#include <algorithm>

#include "common/help.h"

namespace netc::app {
namespace {

// Bash splits "--color=r" into three words, and zsh leaves it as one.
constexpr std::string_view kFunction = R"(_{program}() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} option=${{COMP_WORDS[COMP_CWORD-1]}} prefix='' words=''
  if [[ $word == = ]]; then
    word=''
  elif [[ $option == = ]]; then
    option=${{COMP_WORDS[COMP_CWORD-2]}}
  elif [[ $word == --*=* ]]; then
    option=${{word%%=*}} prefix=${{word%%=*}}= word=${{word#*=}}
  fi
  case ${{COMP_WORDS[1]}}:$option:$word in
{cases}  esac
  COMPREPLY=($(compgen -P "$prefix" -W "$words" -- "$word"))
}}
complete -o default -F _{program} {program}
)";

// `first` matches the first word of the lines that are this command's.
std::string cases_for(const CLI::App& command, const std::string& first) {
  std::string cases;
  std::string names;
  for (const CLI::Option* option : command.get_options(&CLI::Option::nonpositional)) {
    names += " " + option->get_name();
    std::string choices = option->get_option_text();
    if (choices.find('|') == std::string::npos) continue;
    std::ranges::replace(choices, '|', ' ');
    cases += fmt::format("    {}:{}:*) words='{}' ;;\n", first, option->get_name(), choices);
  }
  return cases + fmt::format("    {}:*:-*) words='{}' ;;\n", first, names.substr(1));
}

}  // namespace

std::string completion_script(const CLI::App& program, Shell shell) {
  std::string cases;
  std::string commands;
  for (const CLI::App* command : program.get_subcommands({})) {
    cases += cases_for(*command, command->get_name());
    commands += " " + command->get_name();
  }
  cases += cases_for(program, "*");
  if (!commands.empty()) cases += fmt::format("    *) ((COMP_CWORD > 1)) || words='{}' ;;\n", commands.substr(1));
  return (shell == Shell::kZsh ? "autoload -U +X bashcompinit && bashcompinit\n" : "") +
         fmt::format(fmt::runtime(kFunction), fmt::arg("program", program.get_name()), fmt::arg("cases", cases));
}

}  // namespace netc::app
