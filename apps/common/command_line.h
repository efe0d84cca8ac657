#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "netc/model_options.h"

namespace netc::app {

// The options that say how a model is read, the same for every command.
void add_model_options(CLI::App& command, ModelOptions& options);

// An option that takes one value each time that it is given, and so leaves the arguments after it alone.
CLI::Option* add_repeatable(CLI::App& command, const std::string& names, const std::string& value_name,
                            const std::string& description, const std::function<void(const std::string&)>& take);

// Parses the arguments and calls `work`, which says whether all went well. Reports whatever is thrown, also on standard
// output if `json` is set by then. Returns the exit status: 0 done, 1 refused, 2 wrong usage.
int run_program(CLI::App& program, int argc, char** argv, const bool& json, const std::function<bool()>& work);

}  // namespace netc::app
