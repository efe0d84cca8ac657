#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/printable.h"
#include "base/shape.h"

namespace netc::app {

// Sends the log to standard error, each line after the program's name.
void start_log(const std::string& program);

enum class Verbosity { kQuiet, kNormal, kVerbose };

// A quiet log has only errors, and only a verbose one has details.
void set_verbosity(Verbosity verbosity);

void log_detail(std::string_view text);
void log_note(std::string_view text);
void log_error(std::string_view text);

// Shows a passing line below the log, if standard error is a terminal. Whatever is written next clears it.
void show_progress(Index done, Index total, std::string_view remark = {});
void clear_progress();

// The text in bold, if standard output is a terminal that wants colour.
std::string bold(const std::string& text);

// Writes a result to standard output. Throws if that fails. Any names in it must be printable already.
void print(std::string_view text);

// Leaves standard output to a file: from now on, what is printed joins the notes.
void print_to_standard_error();

// "1 layer", "2 layers".
std::string count_of(Index count, std::string_view noun);

using TableRow = std::vector<std::string>;

// One line a row, in columns as wide as their cells. `alignment` has a '<' or a '>' for each column.
std::string format_table(std::vector<TableRow> rows, std::string_view alignment);

}  // namespace netc::app
