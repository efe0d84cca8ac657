#include "jobs/image_set.h"

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "api/file_kind.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/printable.h"
#include "image/picture_file.h"
#include "jobs/image_list.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

// Sorting more names at once would take memory that grows with the folder.
constexpr std::size_t kSortedAtOnce = 4096;

std::uint64_t hash_of_folder(const fs::path& folder) {
  std::error_code error;
  const fs::path real = fs::canonical(folder / ".", error);
  return hash_bytes((error ? folder.lexically_normal() : real).native());
}

bool looks_like_image(const fs::path& path) {
  constexpr std::size_t kSignatureBytes = 16;
  if (path.filename().native().starts_with("._")) return false;  // macOS keeps a file's attributes under this name.
  if (const FileKind kind = kind_by_name(path); kind != FileKind::kUnknown) return kind == FileKind::kImage;
  try {
    std::error_code absent;
    return fs::is_regular_file(path, absent) && is_picture(FileBytes::start_of(path, kSignatureBytes).bytes());
  } catch (const Error&) {
    return false;
  }
}

// What the walks of one pass over a job's places share.
struct WalkLog {
  std::set<std::uint64_t> folders;  // Each is entered once, since links may form a loop and places may overlap.
  std::vector<std::string>* passed_over = nullptr;
  bool takes_hidden = false;

  void note(const fs::path& path, std::string_view cause) const {
    if (passed_over != nullptr) passed_over->push_back(fmt::format("{}: {}", image_name(path.native()), cause));
  }
};

// Depth first. Hidden files and folders are mostly thumbnails, copies and trash, so they are only noted.
class FolderWalk {
 public:
  FolderWalk(fs::path folder, WalkLog& log) : folder_(std::move(folder)), log_(&log) {}

  // Gives the cause if it fails.
  std::string enter(const std::string& prefix) {
    std::error_code error;
    const fs::directory_iterator entries(folder_ / prefix, error);
    if (error) return "cannot read this folder: " + error.message();
    if (log_->folders.insert(hash_of_folder(folder_ / prefix)).second) levels_.push_back({prefix, entries});
    return {};
  }

  std::optional<ImageEntry> operator()() {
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
      return ImageEntry{.name = name, .path = folder_ / name, .error = error};
    }
    return std::nullopt;
  }

 private:
  struct Level {
    std::string prefix;
    fs::directory_iterator rest;
    std::vector<std::string> names;  // The next one last. A folder's ends in a slash.
  };

  static bool holds_an_image(const fs::path& folder) {
    WalkLog log{.takes_hidden = true};
    FolderWalk walk(folder, log);
    return walk.enter("").empty() && walk();
  }

  void read_names(Level& level) const {
    std::error_code ignored;
    for (; level.rest != fs::directory_iterator() && level.names.size() < kSortedAtOnce; ++level.rest) {
      const fs::directory_entry& entry = *level.rest;
      const std::string name = entry.path().filename();
      const bool is_folder = entry.is_directory(ignored);
      if (!is_folder && !looks_like_image(entry)) {
        if (entry.is_symlink(ignored) && !entry.exists(ignored)) log_->note(entry, "this link leads nowhere");
      } else if (!name.starts_with('.') || log_->takes_hidden) {
        level.names.push_back(is_folder ? name + '/' : name);
      } else if (log_->passed_over != nullptr && (!is_folder || holds_an_image(entry))) {
        log_->note(entry, "it is hidden, and so passed over; name it too to run it");
      }
    }
    std::ranges::sort(level.names, std::greater<>());
  }

  fs::path folder_;
  WalkLog* log_;
  std::vector<Level> levels_;
};

class ListWalk {
 public:
  ListWalk(fs::path list, fs::path root)
      : list_(std::move(list)),
        rows_(std::make_shared<ImageList>(list_, root.empty() ? list_.parent_path() : root)),
        root_(std::move(root)) {}

  std::optional<ImageEntry> operator()() {
    if (const std::optional<ListRow> row = rows_->next()) {
      ImageEntry entry{.name = row->path, .truth = row->truth};
      has_found_any_ |= locate(entry) && !entry.name.empty();
      if (!first_) first_ = entry.path;
      return entry;
    }
    if (has_found_any_ || !first_) return std::nullopt;
    throw Error(ErrorKind::kInput,
                diagnose("none of its images exists, the first being '{}'; give the folder where its paths start "
                         "as {}",
                         first_->native(), Option::kRoot),
                {list_});
  }

 private:
  // Says whether there is a file.
  bool locate(ImageEntry& entry) const {
    std::error_code absent;
    // Caffe joins the two as text, so its lists may start each path with a slash.
    entry.path = root_.empty() ? list_.parent_path() / entry.name : root_ / fs::path(entry.name).relative_path();
    if (fs::exists(entry.path, absent)) return true;
    if (root_.empty()) {
      const bool is_here = fs::exists(entry.name, absent);
      if (is_here) entry.path = entry.name;
      return is_here;
    }
    if (!absent) entry.error = fmt::format("there is no {}; check --root", entry.path.native());
    return false;
  }

  fs::path list_;
  std::shared_ptr<ImageList> rows_;
  fs::path root_;
  std::optional<fs::path> first_;
  bool has_found_any_ = false;
};

// One pass over all the places.
class PlacesWalk {
 public:
  PlacesWalk(Paths places, fs::path root, std::vector<std::string>* passed_over = nullptr)
      : places_(std::move(places)), root_(std::move(root)), log_{.passed_over = passed_over} {
    names_are_paths_ =
        std::ranges::any_of(places_, [&](const fs::path& place) { return start_of(place) != start_of(places_[0]); });
  }

  std::optional<ImageEntry> next() {
    std::optional<ImageEntry> entry = current_ ? current_() : std::nullopt;
    while (!entry && opened_ < places_.size()) {
      const fs::path& place = places_[opened_++];
      const bool is_repeated = log_.folders.contains(hash_of_folder(place));
      current_ = open_place(place);
      entry = current_();
      if (!entry && !is_repeated) log_.note(place, "there is no JPEG or PNG image in it");
    }
    if (!entry) return entry;
    entry->name = image_name(names_are_paths_ ? entry->path.native() : entry->name);
    if (const fs::path folder = entry->path.parent_path(); folder != last_folder_) {
      last_folder_ = folder;
      last_folder_hash_ = hash_of_folder(folder);
    }
    entry->id = hash_bytes(fmt::format("{} {}", last_folder_hash_, entry->path.filename().native()));
    checksum_ += hash_bytes(fmt::format("{} {}", entry->id, entry->truth.value_or(-1)));
    return entry;
  }

  // Of the entries so far, in any order.
  std::uint64_t checksum() const { return checksum_; }

 private:
  // The folder from which the names of its images start.
  fs::path start_of(const fs::path& place) const {
    if (std::error_code absent; fs::is_directory(place, absent)) return place;
    if (!holds_many_images(place)) return {};
    return root_.empty() ? place.parent_path() : root_;
  }

  ImageSource open_place(const fs::path& place) {
    std::error_code error;
    const fs::file_status status = fs::status(place, error);
    if (error) throw Error(ErrorKind::kFile, "cannot read it: " + error.message(), {place});
    if (fs::is_directory(status)) {
      FolderWalk walk(place, log_);
      if (const std::string cause = walk.enter(""); !cause.empty()) throw Error(ErrorKind::kFile, cause, {place});
      return walk;
    }
    if (holds_many_images(place)) return ListWalk(place, root_);
    return [entry = std::optional(ImageEntry{place, place})]() mutable { return std::exchange(entry, std::nullopt); };
  }

  Paths places_;
  fs::path root_;
  WalkLog log_;
  bool names_are_paths_ = false;  // Names that start from different folders could be alike.
  std::size_t opened_ = 0;
  ImageSource current_;
  std::optional<fs::path> last_folder_;
  std::uint64_t last_folder_hash_ = 0;
  std::uint64_t checksum_ = 0;
};

}  // namespace

bool holds_many_images(const fs::path& path) {
  if (std::error_code absent; fs::is_directory(path, absent)) return true;
  const std::string extension = lower_extension(path);
  return kind_by_name(path) == FileKind::kUnknown &&
         (extension == ".txt" || extension == ".lst" || extension == ".list" || is_table(path));
}

ImageSet::ImageSet(Paths places, fs::path root) : places_(std::move(places)), root_(std::move(root)) {
  if (std::error_code absent; !root_.empty() && !fs::is_directory(root_, absent))
    throw Error(ErrorKind::kFile, diagnose("there is no such folder; check {}", Option::kRoot), {root_});
  PlacesWalk walk(places_, root_, &passed_over_);
  while (walk.next()) ++count_;
  checksum_ = walk.checksum();
  if (count_ == 0) fail(ErrorKind::kInput, "{}", passed_over_.front());
}

ImageSource ImageSet::open() const {
  return [walk = std::make_shared<PlacesWalk>(places_, root_), checksum = checksum_, name = list_names(places_)] {
    std::optional<ImageEntry> entry = walk->next();
    if (entry || walk->checksum() == checksum) return entry;
    throw Error(ErrorKind::kFile,
                diagnose("its images changed during the run; run again, with {} if there are results", Option::kResume),
                {name});
  };
}

std::string image_name(std::string_view path) {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  const bool is_utf8 = std::ranges::all_of(path, is_ascii) || valid_utf8(path) == path;
  std::string name;
  for (; !path.empty(); path.remove_prefix(1)) {
    if (path.starts_with("\\x") || !(is_utf8 || is_ascii(path.front()))) {
      name += fmt::format("\\x{:02x}", static_cast<unsigned char>(path.front()));
    } else {
      name += path.front();
    }
  }
  return name;
}

}  // namespace netc
