#pragma once

#include <string>
#include <string_view>

#include "base/shape.h"

namespace netc::app {

// Sends the log to standard error, each line after the program's name.
void start_log(const std::string& program);

void log_note(std::string_view text);
void log_error(std::string_view text);

// Shows a passing line below the log, if standard error is a terminal. An empty one clears it.
void show_progress(std::string_view line);

// Writes a result to standard output. Throws if that fails.
void print(std::string_view text);

// The text with its control characters spelt out, line ends apart, so that a name cannot steer a terminal.
std::string printable(std::string_view text);

// "1 layer", "2 layers".
std::string count_of(Index count, std::string_view noun);

}  // namespace netc::app
