#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace netc::app {

using TableRow = std::vector<std::string>;

// One line a row, in columns as wide as their cells. `alignment` has a '<' or a '>' for each column.
std::string format_table(std::vector<TableRow> rows, std::string_view alignment);

}  // namespace netc::app
