#include "netc/pictures/sources.h"

#include <algorithm>
#include <charconv>
#include <memory>
#include <utility>

#include "data/text_lines.h"
#include "netc/file_kind.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

// Sorting more names at once would take memory that grows with the folder.
constexpr std::size_t kSortedAtOnce = 4096;

// Depth first. Hidden files and folders do not count, nor do links to folders, which may form a loop.
class FolderWalk {
 public:
  FolderWalk(fs::path folder, bool names_folder) : folder_(std::move(folder)), names_folder_(names_folder) {
    if (const std::string cause = enter(""); !cause.empty()) throw Error(ErrorKind::kFile, cause, {folder_});
  }

  std::optional<PictureEntry> operator()() {
    while (!levels_.empty()) {
      Level& level = levels_.back();
      if (level.names.empty()) read_names(level);
      if (level.names.empty()) {
        levels_.pop_back();
        continue;
      }
      const std::string name = level.prefix + level.names.back();
      level.names.pop_back();
      const std::string error = name.ends_with('/') ? enter(name) : "";
      if (name.ends_with('/') && error.empty()) continue;
      return PictureEntry{
          .name = names_folder_ ? (folder_ / name).native() : name, .path = folder_ / name, .error = error};
    }
    return std::nullopt;
  }

 private:
  struct Level {
    std::string prefix;
    fs::directory_iterator rest;
    std::vector<std::string> names;  // The next one last. A folder's ends in a slash.
  };

  // Gives the cause if it fails.
  std::string enter(const std::string& prefix) {
    std::error_code error;
    const fs::directory_iterator entries(folder_ / prefix, error);
    if (error) return "cannot read this folder: " + error.message();
    levels_.push_back({prefix, entries});
    return {};
  }

  static void read_names(Level& level) {
    std::error_code ignored;
    for (; level.rest != fs::directory_iterator() && level.names.size() < kSortedAtOnce; ++level.rest) {
      const fs::directory_entry& entry = *level.rest;
      const std::string name = entry.path().filename();
      if (name.starts_with('.')) continue;
      if (entry.is_directory(ignored)) {
        if (!entry.is_symlink(ignored)) level.names.push_back(name + '/');
      } else if (kind_by_name(name) == FileKind::kPicture) {
        level.names.push_back(name);
      }
    }
    std::ranges::sort(level.names, std::greater<>());
  }

  fs::path folder_;
  bool names_folder_;
  std::vector<Level> levels_;
};

constexpr std::string_view kSeparators = " \t,;";

std::string_view without_last_separators(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kSeparators) + 1);
}

// As a spreadsheet writes a cell: within its quotes, each quote is doubled.
std::string unquoted(std::string_view cell) {
  if (cell.size() <= 2 || !cell.starts_with('"') || !cell.ends_with('"')) return std::string(cell);
  std::string text;
  for (std::size_t i = 1; i + 1 < cell.size(); i += cell.substr(i).starts_with(R"("")") ? 2 : 1) text += cell[i];
  return text;
}

// "path" or "path label". The path may hold spaces, so the label is told by being a number.
PictureEntry parse_entry(std::string_view line) {
  PictureEntry entry;
  const std::size_t gap = line.find_last_of(kSeparators);
  if (gap != std::string_view::npos) {
    Index label = 0;
    const auto [end, error] = std::from_chars(line.data() + gap + 1, line.data() + line.size(), label);
    if (error == std::errc() && end == line.data() + line.size()) {
      entry.truth = label;
      line = without_last_separators(line.substr(0, gap));
    }
  }
  entry.name = unquoted(line);
  return entry;
}

bool is_table(const fs::path& path) { return lower_extension(path) == ".csv" || lower_extension(path) == ".tsv"; }

class ListWalk {
 public:
  ListWalk(const fs::path& list, fs::path root)
      : lines_(std::make_shared<TextLines>(list)),
        folder_(list.parent_path()),
        root_(std::move(root)),
        heading_may_come_(is_table(list)) {}

  std::optional<PictureEntry> operator()() {
    while (const std::optional<std::string> line = lines_->next()) {
      const std::string_view cells = without_last_separators(*line);  // A spreadsheet writes its empty cells too.
      if (cells.empty()) continue;
      PictureEntry entry = parse_entry(cells);
      const bool exists = locate(entry);
      const bool names_picture = exists || entry.truth || entry.name.find_first_of("./") != std::string::npos;
      if (!std::exchange(heading_may_come_, false) || names_picture) return entry;
    }
    return std::nullopt;
  }

 private:
  // Says whether there is a file.
  bool locate(PictureEntry& entry) const {
    std::error_code absent;
    // Caffe joins the two as text, so its lists may start each path with a slash.
    entry.path = root_.empty() ? folder_ / entry.name : root_ / fs::path(entry.name).relative_path();
    if (fs::exists(entry.path, absent)) return true;
    if (root_.empty()) {
      entry.path = entry.name;
      return fs::exists(entry.path, absent);
    }
    if (!absent) entry.error = fmt::format("there is no {}; check --root", entry.path.native());
    return false;
  }

  std::shared_ptr<TextLines> lines_;
  fs::path folder_;
  fs::path root_;
  bool heading_may_come_;
};

PictureSource open_place(const fs::path& place, const fs::path& root, bool one_of_several) {
  if (std::error_code absent; fs::is_directory(place, absent)) return FolderWalk(place, one_of_several);
  if (holds_many_pictures(place)) return ListWalk(place, root);
  return [entry = std::optional(PictureEntry{place, place})]() mutable { return std::exchange(entry, std::nullopt); };
}

}  // namespace

bool holds_many_pictures(const fs::path& path) {
  if (std::error_code absent; fs::is_directory(path, absent)) return true;
  const std::string extension = lower_extension(path);
  return kind_by_name(path) == FileKind::kUnknown &&
         (extension == ".txt" || extension == ".lst" || extension == ".list" || is_table(path));
}

PictureSource open_pictures(Paths places, const fs::path& root) {
  return [places = std::move(places), root, opened = std::size_t{0}, current = PictureSource()]() mutable {
    std::optional<PictureEntry> entry = current ? current() : std::nullopt;
    while (!entry && opened < places.size()) {
      current = open_place(places[opened++], root, places.size() > 1);
      entry = current();
    }
    return entry;
  };
}

}  // namespace netc
