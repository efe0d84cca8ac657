#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/shape.h"
#include "data/text_lines.h"

namespace netc {

struct ListRow {
  std::string path;
  std::optional<Index> truth;
};

// Whether it is named as a spreadsheet's text is.
bool is_table(const std::filesystem::path& path);

// The rows of a list of images, as Caffe reads it or as a spreadsheet saves it.
class ImageList {
 public:
  // Its paths start at `start`, or else in the current folder. No row that names a file there passes for a title.
  ImageList(const std::filesystem::path& path, std::filesystem::path start);

  // Throws if a class is no whole number, or if the file has been written since it was opened.
  std::optional<ListRow> next();

 private:
  struct Columns {
    char delimiter = ',';
    std::size_t path = 0;
    std::size_t truth = 1;
    bool names_truth = false;
  };

  std::optional<std::string> next_record();
  bool read_heading(std::string_view record);
  ListRow parse_row(std::string_view record) const;

  std::filesystem::path path_;
  std::filesystem::path start_;
  TextLines lines_;
  std::filesystem::file_time_type written_;
  std::optional<Columns> columns_;  // From the heading.
  bool has_begun_ = false;
};

}  // namespace netc
