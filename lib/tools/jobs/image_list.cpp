#include "jobs/image_list.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <vector>

#include "api/file_kind.h"

namespace netc {
namespace {

constexpr std::string_view kDelimiters = "\t;,";
constexpr std::string_view kSeparators = " \t;,";
constexpr auto kPathHeadings = std::to_array<std::string_view>(
    {"path", "filepath", "imagepath", "file", "filename", "imagename", "image", "img", "picture", "photo"});
constexpr auto kClassHeadings = std::to_array<std::string_view>(
    {"labelid", "classid", "classindex", "categoryid", "label", "class", "truth", "target", "category"});

struct Cells {
  std::vector<std::string> texts{1};
  bool ends_in_quotes = false;
};

// As a spreadsheet writes them: a cell may be in quotes, within which each quote is doubled.
Cells split_cells(std::string_view record, char delimiter) {
  Cells cells;
  for (std::size_t i = 0; i < record.size(); ++i) {
    std::string& text = cells.texts.back();
    if (cells.ends_in_quotes) {
      if (record.substr(i).starts_with(R"("")") || record[i] != '"') {
        text += record[i];
        if (record[i] == '"') ++i;
      } else {
        cells.ends_in_quotes = false;
      }
    } else if (record[i] == delimiter) {
      cells.texts.emplace_back();
    } else if (record[i] == '"' && text.empty()) {
      cells.ends_in_quotes = true;
    } else if (record[i] != ' ' || !text.empty()) {
      text += record[i];
    }
  }
  for (std::string& text : cells.texts) text.erase(text.find_last_not_of(' ') + 1);
  return cells;
}

// 3, 3.0, 3e0 or 3,0. In 3,000 the comma may as well group thousands.
std::optional<double> cell_number(std::string text) {
  if (text.starts_with('+')) text.erase(0, 1);
  if (const std::size_t comma = text.find(','); comma != std::string::npos && text.size() != comma + 4)
    text[comma] = '.';
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

bool has_image_name(const std::string& text) { return kind_by_name(text) == FileKind::kImage; }

std::string_view without_last_separators(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kSeparators) + 1);
}

// Caffe's "path" or "path class". The path may hold spaces, so the class is told by being a number.
std::vector<std::string> path_and_last_number(std::string_view record) {
  const auto unquoted = [](std::string_view text) { return split_cells(text, '\0').texts.front(); };
  record = without_last_separators(record);
  const std::size_t gap = record.find_last_of(kSeparators);
  if (gap != std::string_view::npos) {
    const std::string last = unquoted(record.substr(gap + 1));
    if (cell_number(last)) return {unquoted(without_last_separators(record.substr(0, gap))), last};
  }
  return {unquoted(record)};
}

// A path may hold any delimiter, so the right one is that which leaves an image's name or, failing that, a class.
std::vector<std::string> cells_without_heading(std::string_view record) {
  std::vector<std::string> best = path_and_last_number(record);
  for (const char delimiter : kDelimiters) {
    std::vector<std::string> cells = split_cells(record, delimiter).texts;
    if (cells.size() < 2) continue;
    if (has_image_name(cells[0])) return cells;
    if (!has_image_name(best[0]) && cell_number(cells[1]) && cells[0].size() < best[0].size()) best = cells;
  }
  return best;
}

// Letter case, spaces and underscores do not count. The earlier of `names` wins.
std::optional<std::size_t> column_named(std::vector<std::string> cells, std::span<const std::string_view> names) {
  for (std::string& cell : cells) {
    std::erase_if(cell, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
    cell = lower_case(cell);
  }
  for (const std::string_view name : names) {
    if (const auto found = std::ranges::find(cells, name); found != cells.end()) return found - cells.begin();
  }
  return std::nullopt;
}

std::filesystem::file_time_type time_written(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::last_write_time(path, absent);
}

}  // namespace

bool is_table(const std::filesystem::path& path) {
  return lower_extension(path) == ".csv" || lower_extension(path) == ".tsv";
}

ImageList::ImageList(const std::filesystem::path& path, std::filesystem::path start)
    : path_(path), start_(std::move(start)), lines_(path), written_(time_written(path)) {}

std::optional<ListRow> ImageList::next() {
  while (const std::optional<std::string> record = next_record()) {
    if (record->find_first_not_of(" \t;,\"") == std::string::npos) continue;  // A spreadsheet writes empty rows too.
    if (!has_begun_ && read_heading(*record)) continue;
    has_begun_ = true;
    return parse_row(*record);
  }
  return std::nullopt;
}

// A line, or several if a quoted cell holds line breaks.
std::optional<std::string> ImageList::next_record() {
  constexpr std::size_t kLongestRecord = 1 << 16;
  std::optional<std::string> record = lines_.next();
  const Location start = lines_.location();
  const auto is_open = [&](char delimiter) { return split_cells(*record, delimiter).ends_in_quotes; };
  bool is_whole = true;
  while (is_whole && record && record->find('"') != std::string::npos && std::ranges::any_of(kDelimiters, is_open)) {
    const std::optional<std::string> more = lines_.next();
    is_whole = more && record->size() < kLongestRecord;
    if (is_whole) *record += '\n' + *more;
  }
  if (time_written(path_) != written_)
    throw Error(ErrorKind::kFile,
                diagnose("it changed during the run; run again, with {} if there are results", Option::kResume),
                {path_});
  if (!is_whole) throw Error(ErrorKind::kInput, "a quote opens here and never closes; close it or remove it", start);
  return record;
}

// Says whether the record is a heading, or a title above one.
bool ImageList::read_heading(std::string_view record) {
  Columns columns;
  std::vector<std::string> cells;
  for (const char delimiter : kDelimiters) {
    std::vector<std::string> split = split_cells(record, delimiter).texts;
    if (split.size() <= cells.size()) continue;
    cells = std::move(split);
    columns.delimiter = delimiter;
  }
  const std::optional<std::size_t> path = column_named(cells, kPathHeadings);
  const std::optional<std::size_t> truth = column_named(cells, kClassHeadings);
  if (std::ranges::any_of(cells, has_image_name)) return false;
  if (cells.size() > 1 && (path || truth)) {
    columns.path = path.value_or(truth == 0U ? 1 : 0);
    columns.truth = truth.value_or(columns.path + 1);
    columns.names_truth = truth.has_value();
    columns_ = columns;
    return true;
  }
  std::error_code absent;
  const std::vector<std::string> row = cells_without_heading(record);
  return is_table(path_) && row.size() == 1 && record.find_first_of("./") == std::string_view::npos &&
         !std::filesystem::exists(start_ / row[0], absent) && !std::filesystem::exists(row[0], absent);
}

ListRow ImageList::parse_row(std::string_view record) const {
  const Columns columns = columns_.value_or(Columns{.names_truth = true});
  std::vector<std::string> cells =
      columns_ ? split_cells(record, columns.delimiter).texts : cells_without_heading(record);
  const auto is_number = [](const std::string& cell) { return cell_number(cell).has_value(); };
  cells.resize(std::max({cells.size(), columns.path + 1, columns.truth + 1}));
  if (!columns.names_truth &&
      std::any_of(cells.begin() + static_cast<Index>(columns.truth) + 1, cells.end(), is_number)) {
    throw Error(
        ErrorKind::kInput,
        "the heading does not say which number is the class; head that column 'label', or an empty one if none is",
        lines_.location());
  }
  const std::string& truth = cells[columns.truth];
  const std::optional<double> number = cell_number(truth);
  if (truth.empty() || (!number && !columns.names_truth)) return {cells[columns.path]};
  if (!number || *number != std::trunc(*number) || std::abs(*number) > static_cast<double>(kMaxElements)) {
    throw Error(ErrorKind::kInput,
                fmt::format("'{}' is no class number; give a whole number from 0, or head the columns 'path' and "
                            "'label' if the class is in another",
                            truth),
                lines_.location());
  }
  return {cells[columns.path], static_cast<Index>(*number)};
}

}  // namespace netc
