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
#include "common/completion.h"
#include "common/console.h"
#include "common/json.h"
#include "common/manual.h"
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

void add_verbosity(CLI::App& command, Verbosity& verbosity) {
  CLI::Option* quiet = command.add_flag_callback(
      "-q,--quiet", [&] { verbosity = Verbosity::kQuiet; }, "Log only errors");
  command
      .add_flag_callback(
          "-v,--verbose", [&] { verbosity = Verbosity::kVerbose; }, "Log what is done, too")
      ->excludes(quiet)
      ->option_text(" ");
  quiet->option_text(" ");
}

OptionWords words_of(const CLI::Option& option) {
  OptionWords words{{}, option.get_option_text(), option.get_description(), option.get_group()};
  for (const std::string& name : option.get_snames()) words.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) words.names.push_back("--" + name);
  if (words.value.empty() && option.get_items_expected_max() > 0) words.value = option.get_type_name();
  return words;
}

CommandWords words_of(const CLI::App& command) {
  CommandWords words{command.get_name(), command.get_description(), command.get_footer()};
  for (const CLI::Option* option : command.get_options()) words.options.push_back(words_of(*option));
  for (const CLI::App* child : command.get_subcommands({})) words.commands.push_back(words_of(*child));
  return words;
}

int report_failure(const std::string& message, int status, bool json) {
  log_error(message);
  if (json) std::cout << json_text({{"error", message}}) << std::flush;
  return status;
}

}  // namespace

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
  return command.add_option_function<std::string>(name, take, description)->option_text("SIZE");
}

CLI::Option* add_result_file(CLI::App& command, const std::string& names, std::filesystem::path& path,
                             const std::string& description) {
  const auto take = [&path](const std::string& value) { path = value == "-" ? kStandardOutput : value; };
  return command.add_option_function<std::string>(names, take, description)->option_text("FILE");
}

CLI::Option* add_result_folder(CLI::App& command, const std::string& name, std::filesystem::path& path,
                               const std::string& description) {
  const auto take = [&path, name](const std::string& value) {
    if (value == "-") fail(ErrorKind::kUsage, "{} writes several files, and so takes a folder, not -", name);
    path = value;
  };
  return command.add_option_function<std::string>(name, take, description)->option_text("DIR");
}

void add_layout_option(CLI::App& command, AxisOrder& order) {
  add_choice<AxisOrder>(command, "--layout", order,
                        {{"nchw", AxisOrder::kChannelsFirst}, {"nhwc", AxisOrder::kChannelsLast}},
                        "Whether tensor files have their channels first (default) or last");
}

void add_picture_options(CLI::App& command, PictureOptions& options) {
  const auto add = [&](const std::string& name, const std::string& value_name, const std::string& description,
                       void (*take)(const std::string&, PictureOptions&)) {
    const auto take_value = [take, &options](const std::string& value) { take(value, options); };
    return command.add_option_function<std::string>(name, take_value, description)->option_text(value_name);
  };
  const auto added = {
      add("--mean", "B,G,R or FILE", "Subtracted first: values in the net's order, or a .binaryproto or .npy file",
          take_mean),
      add("--scale", "X or X,X,X", "What then multiplies each value, such as 0.017 or 1/255", take_scale),
      add_choice(command, "--color", options.color, "The net's channels (default: bgr, or gray for one)"),
      add_choice(command, "--resize", options.resize,
                 "Stretch to the input (default), fill it and keep the centre, or run at the picture's size"),
      command.add_option("--labels", options.labels_file, "The classes' names, one a line, or an SSD label map")
          ->option_text("FILE"),
  };
  for (CLI::Option* option : added) option->group("Pictures and labels");
}

void add_model_options(CLI::App& command, ModelOptions& options) {
  options.on_note = log_note;
  const auto added = {
      add_repeatable(command, "--output-blob", "NAME", "A blob to give in place of the net's own outputs; repeatable",
                     [&](const std::string& name) { options.outputs.push_back(name); }),
      add_repeatable(command, "--input-shape", "NAME=1,3,224,224", "An input's shape; repeatable",
                     [&](const std::string& value) { take_input_shape(value, options); }),
      command.add_flag("--random-weights", options.random_weights, "Give seeded values to layers that have no weights"),
      command.add_flag_callback(
          "--no-fuse", [&] { options.fuse = false; }, "Keep every layer apart"),
      add_choice<Phase>(command, "--phase", options.phase, {{"test", Phase::kTest}, {"train", Phase::kTrain}},
                        "The phase that the layers' rules see (default: test)"),
      add_number(command, "--level", options.level, std::numeric_limits<int>::min(), std::numeric_limits<int>::max(),
                 "The level that they see (default: 0)"),
      add_repeatable(command, "--stage", "NAME", "A stage that they see; repeatable",
                     [&](const std::string& stage) { options.stages.push_back(stage); }),
      add_repeatable(command, "--layer-alias", "THEIRS=OURS", "Read a fork's layer type as a supported one; repeatable",
                     [&](const std::string& value) { take_layer_alias(value, options); }),
      command.add_option("--proto", options.proto, "A fork's caffe.proto, to show its own layers' parameters")
          ->type_name("FILE"),
      add_repeatable(command, "--set-weights", "LAYER=FILE.npy[,FILE.npy]", "A layer's weights; repeatable",
                     [&](const std::string& value) { take_set_weights(value, options); }),
      add_choice<CropMode>(command, "--crop", options.crop,
                           {{"aligned", CropMode::kAligned}, {"corner", CropMode::kCorner}},
                           "What a Crop without parameters takes: aligned as in HED, or the corner as in BVLC Caffe"),
  };
  for (CLI::Option* option : added) option->group("Reading the model");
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
  program.set_version_flag("--version", fmt::format("{} {}", program.get_name(), version()));
  Verbosity verbosity = Verbosity::kNormal;
  add_verbosity(program, verbosity);
  for (CLI::App* command : program.get_subcommands({})) add_verbosity(*command, verbosity);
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
      std::ostringstream answer;
      program.exit(request, answer);
      print(answer.str());
      return 0;
    }
    if (shell) {
      print(completion_script(words_of(program), *shell));
      return 0;
    }
    if (!manual.empty()) {
      write_manual_pages(words_of(program), manual);
      return 0;
    }
    set_verbosity(verbosity);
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
