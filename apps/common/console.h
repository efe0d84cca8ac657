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

// Writes a result to standard output. Throws if that fails. Any names in it must be printable already.
void print(std::string_view text);

// The text as valid UTF-8 with its control characters spelt out, so that a name can neither steer a terminal nor start
// a line.
std::string printable(std::string_view text);

// "1 layer", "2 layers".
std::string count_of(Index count, std::string_view noun);

}  // namespace netc::app
