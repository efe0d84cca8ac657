#include "common/command_line.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <span>
#include <sstream>

#include "base/file.h"
#include "common/console.h"
#include "common/help.h"
#include "common/json.h"
#include "common/result_files.h"
#include "netc/version.h"

namespace netc::app {
namespace {

constexpr int kRefused = 1;
constexpr int kWrongUsage = 2;

void prepare_process() {
  // A closed pipe or a file size limit then fails the write, which gets a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // A result's file would take the number of a closed stream, and get the log. Using such a stream still fails.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  // A FileSet holds its files open, and a deep net has thousands of blobs.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

std::string describe_misuse(const CLI::App& program, const CLI::ParseError& error) {
  const auto chosen = program.get_subcommands();
  const std::string typed = program.get_name() + (chosen.empty() ? "" : " " + chosen.front()->get_name());
  std::vector<std::string> commands;
  for (const CLI::App* command : program.get_subcommands({})) commands.push_back(command->get_name());
  // Whatever else is wrong may follow from a word that was not understood.
  for (const std::string& word : program.remaining(true)) {
    if (word.starts_with('-') && word.find_first_not_of('-') != std::string::npos)
      return fmt::format("{0} has no option {1}; see {0} --help", typed, word.substr(0, word.find('=')));
    if (chosen.empty() && !commands.empty()) {
      return fmt::format("there is no command '{}'; the commands are {}, and netrun runs a model", word,
                         fmt::join(commands, ", "));
    }
  }
  return fmt::format("{}; see {} --help", error.what(), typed);
}

// An unset shell variable gives these. They would pass for an option that was left out, or swallow the next argument.
void refuse_empty_values(std::span<char*> arguments) {
  for (const std::string_view word : arguments) {
    if (word.empty()) fail(ErrorKind::kUsage, "an argument is empty");
    if (word.starts_with("--") && word.find('=') == word.size() - 1) fail(ErrorKind::kUsage, "{} has no value", word);
  }
}

void add_general_options(CLI::App& command) {
  start_group(command, kGeneralGroup);
  command.set_help_flag("-h,--help", "Print this help");  // Anew, so that it comes after the common tasks.
  command.formatter(std::make_shared<HelpFormatter>());
  command.add_flag_callback(
      "-q,--quiet", [] { set_verbosity(Verbosity::kQuiet); }, "Log only errors");
  command
      .add_flag_callback(
          "-v,--verbose", [] { set_verbosity(Verbosity::kVerbose); }, "Log what is done, too")
      ->excludes("--quiet");
}

int report_failure(const std::string& message, int status, bool json) {
  log_error(message);
  if (json) std::cout << json_text({{"error", message}}) << std::flush;
  return status;
}

}  // namespace

CLI::Option* add_value(CLI::App& command, const std::string& names, const std::string& value_name,
                       const std::string& description, const std::function<void(const std::string&)>& take) {
  return command.add_option_function<std::string>(names, take, description)->option_text(value_name);
}

CLI::Option* add_list(CLI::App& command, const std::string& names, const std::string& value_name,
                      std::vector<std::string>& values, const std::string& description) {
  return add_repeatable(command, names, value_name, description,
                        [&](const std::string& value) { values.push_back(value); });
}

CLI::Option* add_repeatable(CLI::App& command, const std::string& names, const std::string& value_name,
                            const std::string& description, const std::function<void(const std::string&)>& take) {
  const auto take_all = [take](const std::vector<std::string>& values) { std::ranges::for_each(values, take); };
  return command.add_option_function<std::vector<std::string>>(names, take_all, description)
      ->allow_extra_args(false)
      ->option_text(value_name);
}

CLI::Option* add_word(CLI::App& command, const std::string& name, const std::vector<std::string>& words,
                      const std::string& description, const std::function<void(std::size_t)>& take) {
  const auto take_word = [take, words](const std::string& word) {
    take(std::ranges::find(words, word) - words.begin());
  };
  return command.add_option_function<std::string>(name, take_word, description)
      ->transform(CLI::IsMember(words, CLI::ignore_case))
      ->option_text(fmt::format("{}", fmt::join(words, "|")));
}

CLI::Option* add_size(CLI::App& command, const std::string& name, Index& bytes, const std::string& description) {
  const auto take = [&bytes, name](const std::string& value) {
    try {
      std::string digits = value;
      CLI::AsSizeValue(false)(digits);
      bytes = parse_whole_number(name, digits, 0, std::numeric_limits<Index>::max());
    } catch (const std::exception&) {
      fail(ErrorKind::kUsage, "{} takes a whole number of bytes, or one such as 64MB, but got '{}'", name, value);
    }
  };
  return add_value(command, name, "SIZE", description, take);
}

CLI::Option* add_result_file(CLI::App& command, const std::string& names, std::filesystem::path& path,
                             const std::string& description) {
  const auto take = [&path](const std::string& value) { path = value == "-" ? kStandardOutput : value; };
  return add_value(command, names, "FILE", description, take);
}

CLI::Option* add_result_folder(CLI::App& command, const std::string& name, std::filesystem::path& path,
                               const std::string& description) {
  const auto take = [&path, name](const std::string& value) {
    if (value == "-") fail(ErrorKind::kUsage, "{} writes several files, and so takes a folder, not -", name);
    path = value;
  };
  return add_value(command, name, "DIR", description, take);
}

void add_json_option(CLI::App& command, bool& json) { command.add_flag("--json", json, "Print one JSON document"); }

void add_layout_option(CLI::App& command, AxisOrder& order) {
  add_choice<AxisOrder>(command, "--layout", order,
                        {{"nchw", AxisOrder::kChannelsFirst}, {"nhwc", AxisOrder::kChannelsLast}},
                        "Whether tensor files have their channels first (default) or last");
}

int run_program(CLI::App& program, int argc, char** argv, const std::function<bool()>& work) {
  const std::span arguments(argv + 1, argv + argc);
  const bool json = std::ranges::count(arguments, std::string_view("--json")) > 0;  // Parsing may fail before it.
  prepare_process();
  start_log(program.get_name());
  allow_mapping([json, name = program.get_name()](const Error& error) {
    return FailureReport{json ? json_text({{"error", with_flags(error)}}) : "",
                         fmt::format("{}: error: {}\n", name, printable(with_flags(error))), kRefused};
  });
  add_general_options(program);
  for (CLI::App* command : program.get_subcommands({})) add_general_options(*command);
  program.set_version_flag("--version", fmt::format("{} {}", program.get_name(), version()));
  std::optional<Shell> shell;
  add_choice<Shell>(program, "--completion", shell, {{"bash", Shell::kBash}, {"zsh", Shell::kZsh}},
                    "Print a script that completes the options in this shell");
  std::filesystem::path manual;
  add_result_folder(program, "--man-pages", manual, "Write the manual pages into this folder");
  try {
    refuse_empty_values(arguments);
    try {
      program.parse(argc, argv);
    } catch (const CLI::Success& request) {  // For help or the version.
      std::ostringstream reply;
      program.exit(request, reply);
      print(reply.str());
      return 0;
    }
    if (shell) {
      print(completion_script(program, *shell));
      return 0;
    }
    if (!manual.empty()) {
      write_manual_pages(program, manual);
      return 0;
    }
    return work() ? 0 : kRefused;
  } catch (const CLI::ParseError& error) {
    return report_failure(describe_misuse(program, error), kWrongUsage, json);
  } catch (const Error& error) {
    return report_failure(with_flags(error), error.kind() == ErrorKind::kUsage ? kWrongUsage : kRefused, json);
  } catch (const std::bad_alloc&) {
    return report_failure("out of memory", kRefused, json);
  } catch (const std::exception& error) {
    return report_failure(error.what(), kRefused, json);
  }
}

}  // namespace netc::app
