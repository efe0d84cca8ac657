#include "common/completion.h"

#include <fmt/core.h>

#include <algorithm>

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
std::string cases_for(const CommandWords& command, const std::string& first) {
  std::string cases;
  std::string names;
  for (OptionWords option : command.options) {
    if (option.names.empty()) continue;
    names += " " + option.names.back();
    if (option.value.find('|') == std::string::npos) continue;
    std::ranges::replace(option.value, '|', ' ');
    cases += fmt::format("    {}:{}:*) words='{}' ;;\n", first, option.names.back(), option.value);
  }
  return cases + fmt::format("    {}:*:-*) words='{}' ;;\n", first, names.substr(1));
}

}  // namespace

std::string completion_script(const CommandWords& program, Shell shell) {
  std::string cases;
  std::string commands;
  for (const CommandWords& command : program.commands) {
    cases += cases_for(command, command.name);
    commands += " " + command.name;
  }
  cases += cases_for(program, "*");
  if (!commands.empty()) cases += fmt::format("    *) ((COMP_CWORD > 1)) || words='{}' ;;\n", commands.substr(1));
  return (shell == Shell::kZsh ? "autoload -U +X bashcompinit && bashcompinit\n" : "") +
         fmt::format(fmt::runtime(kFunction), fmt::arg("program", program.name), fmt::arg("cases", cases));
}

}  // namespace netc::app
