
#include <fmt/core.h>

#include <algorithm>

#include "common/console.h"

namespace netc::app {

std::string format_table(std::vector<TableRow> rows, std::string_view alignment) {
  constexpr std::size_t kWidestColumn = 48;  // A longer cell sticks out, and spoils only its own row.
  std::vector<std::size_t> widths(alignment.size());
  for (TableRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = printable(row[i]);
      widths[i] = std::max(widths[i], std::min(row[i].size(), kWidestColumn));
    }
  }
  std::string text;
  for (const TableRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += fmt::format(fmt::runtime(alignment[i] == '<' ? "{:<{}}  " : "{:>{}}  "), row[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace netc::app
