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

// "path" or "path label". The path may hold spaces, so the label is told by being a number.
PictureEntry parse_entry(std::string_view line) {
  constexpr std::string_view kSeparators = " \t,;";
  PictureEntry entry;
  const std::size_t gap = line.find_last_of(kSeparators);
  if (gap != std::string_view::npos) {
    Index label = 0;
    const auto [end, error] = std::from_chars(line.data() + gap + 1, line.data() + line.size(), label);
    if (error == std::errc() && end == line.data() + line.size()) {
      entry.truth = label;
      line = line.substr(0, line.find_last_not_of(kSeparators, gap) + 1);
    }
  }
  if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
  entry.name = line;
  return entry;
}

PictureSource open_list(const fs::path& list, const fs::path& root) {
  return
      [lines = std::make_shared<TextLines>(list), folder = list.parent_path(), root]() -> std::optional<PictureEntry> {
        const std::optional<std::string> line = lines->next();
        if (!line) return std::nullopt;
        PictureEntry entry = parse_entry(*line);
        // Caffe joins the two as text, so its lists may start each path with a slash.
        entry.path = root.empty() ? folder / entry.name : root / fs::path(entry.name).relative_path();
        if (std::error_code absent; root.empty() && !fs::exists(entry.path, absent)) entry.path = entry.name;
        return entry;
      };
}

PictureSource open_place(const fs::path& place, const fs::path& root, bool one_of_several) {
  if (std::error_code absent; fs::is_directory(place, absent)) return FolderWalk(place, one_of_several);
  if (holds_many_pictures(place)) return open_list(place, root);
  return [entry = std::optional(PictureEntry{place, place})]() mutable { return std::exchange(entry, std::nullopt); };
}

}  // namespace

bool holds_many_pictures(const fs::path& path) {
  if (std::error_code absent; fs::is_directory(path, absent)) return true;
  const std::string extension = lower_extension(path);
  return kind_by_name(path) == FileKind::kUnknown &&
         (extension == ".txt" || extension == ".lst" || extension == ".list" || extension == ".csv" ||
          extension == ".tsv");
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
