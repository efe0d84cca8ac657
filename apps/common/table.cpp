#include "common/table.h"

#include <algorithm>

namespace netc::app {

std::string format_table(const std::vector<TableRow>& rows, std::string_view alignment) {
  constexpr std::size_t kWidestColumn = 48;  // A longer cell sticks out, and spoils only its own row.
  std::vector<std::size_t> widths(alignment.size());
  for (const TableRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(row[i].size(), kWidestColumn));
  }
  std::string text;
  for (const TableRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], row[i].size()), ' ');
      text += (alignment[i] == '<' ? row[i] + padding : padding + row[i]) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace netc::app
