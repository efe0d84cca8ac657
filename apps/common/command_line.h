#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>

#include "api/loading.h"
#include "api/tensor_files.h"
#include "image/picture.h"

namespace netc::app {

inline constexpr const char* kImageGroup = "Images and labels";
inline constexpr const char* kModelGroup = "Reading the model";
inline constexpr const char* kGeneralGroup = "General";

// The options that are added from now on stand under this heading of --help.
inline void start_group(CLI::App& command, const std::string& heading) { command.option_defaults()->group(heading); }

// The options that say how a model is read, the same for every command.
void add_model_options(CLI::App& command, ModelOptions& options);

// The options that say how an image becomes an input, and what the classes are called.
void add_image_options(CLI::App& command, PictureOptions& options);

// --layout, which says how tensor files are read.
void add_layout_option(CLI::App& command, AxisOrder& order);

void add_json_option(CLI::App& command, bool& json);

// These read one value of an option, and throw if it is malformed or names something twice.
void take_rank(const std::string& value, std::map<std::string, Index>& ranks);     // LAYER=RANK
void take_share(const std::string& value, std::map<std::string, double>& shares);  // LAYER=0.9, or LAYER=90%
float parse_threshold(std::string_view value);                                     // From 0 to 1.
Size parse_frame_size(const std::string& value);                                   // WIDTHxHEIGHT
// In decimal, whatever zeros come first.
Index parse_whole_number(std::string_view option, std::string_view value, Index least, Index most);

// An option that calls `take` with its value.
CLI::Option* add_value(CLI::App& command, const std::string& names, const std::string& value_name,
                       const std::string& description, const std::function<void(const std::string&)>& take);

// An option that takes one of the words, in any letter case, and calls `take` with its position.
CLI::Option* add_word(CLI::App& command, const std::string& name, const std::vector<std::string>& words,
                      const std::string& description, const std::function<void(std::size_t)>& take);

// The same for an enum or an optional one.
template <class Enum, class Target>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Target& target,
                        const std::vector<std::pair<std::string, Enum>>& choices, const std::string& description) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  return add_word(command, name, words, description, [&target, choices](std::size_t i) { target = choices[i].second; });
}

// The same for one that has names().
template <class Enum>
CLI::Option* add_choice(CLI::App& command, const std::string& name, std::optional<Enum>& target,
                        const std::string& description) {
  constexpr auto kWords = names(Enum{});
  return add_word(command, name, {kWords.begin(), kWords.end()}, description,
                  [&target](std::size_t i) { target = static_cast<Enum>(i); });
}

// An option that takes a whole number, for an integer or an optional one.
template <class Target>
CLI::Option* add_number(CLI::App& command, const std::string& name, Target& target, int least, int most,
                        const std::string& description) {
  const auto take = [&target, name, least, most](const std::string& value) {
    target = static_cast<int>(parse_whole_number(name, value, least, most));
  };
  return add_value(command, name, "N", description, take);
}

// An option that takes a number of bytes, with or without a unit.
CLI::Option* add_size(CLI::App& command, const std::string& name, Index& bytes, const std::string& description);

// An option that names a file to write, or standard output with "-".
CLI::Option* add_result_file(CLI::App& command, const std::string& names, std::filesystem::path& path,
                             const std::string& description);

// An option that names a folder to write into.
CLI::Option* add_result_folder(CLI::App& command, const std::string& name, std::filesystem::path& path,
                               const std::string& description);

// An option that takes one value each time that it is given, and so leaves the arguments after it alone.
CLI::Option* add_repeatable(CLI::App& command, const std::string& names, const std::string& value_name,
                            const std::string& description, const std::function<void(const std::string&)>& take);

// The same for one whose values are only gathered.
CLI::Option* add_list(CLI::App& command, const std::string& names, const std::string& value_name,
                      std::vector<std::string>& values, const std::string& description);

// Adds the options that every command has, parses the arguments and calls `work`, which says whether all went well.
// Reports whatever is thrown, also on standard output if --json is given. Returns the exit status: 0 done, 1 refused, 2
// wrong usage.
int run_program(CLI::App& program, int argc, char** argv, const std::function<bool()>& work);

}  // namespace netc::app
