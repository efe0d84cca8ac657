#include "base/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <optional>
#include <random>
#include <system_error>

#include "base/descriptor.h"
#include "base/file_set.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

bool write_parts(const Descriptor& file, std::span<const std::string_view> parts) {
  constexpr std::size_t kPieceBytes = 8 << 20;
  for (std::string_view rest : parts) {
    while (!rest.empty()) {
      const ssize_t written = write(file.get(), rest.data(), std::min(rest.size(), kPieceBytes));
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) rest.remove_prefix(written);
      // The disk works on one piece while the next is copied.
      if (written == kPieceBytes) sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
    }
  }
  return true;
}

constexpr std::string_view kTemporaryPrefix = ".netc-";
constexpr std::string_view kTemporarySuffix = ".tmp";

fs::path temporary_beside(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format("{}{:08x}{:08x}{}", kTemporaryPrefix, random(), random(), kTemporarySuffix);
}

// The number of the open file that such a path as /proc/self/fd/1 names.
std::optional<int> descriptor_at(const fs::path& path) {
  const std::string name = path.filename();
  int number = 0;
  std::error_code ignored;
  const bool is_number = std::from_chars(name.data(), name.data() + name.size(), number).ec == std::errc();
  return is_number && fs::equivalent(path.parent_path(), "/proc/self/fd", ignored) ? std::optional(number)
                                                                                   : std::nullopt;
}

// A link stays, and what it leads to is written, whether or not that exists yet.
fs::path follow_links(const fs::path& start) {
  fs::path path = start;
  for (int links = 0; links < MAXSYMLINKS; ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link || descriptor_at(path)) return path;
    path = path.parent_path() / next;
  }
  errno = ELOOP;
  fail_with_errno(start, "write");
}

}  // namespace

class FileSet::Pending {
 public:
  Pending(fs::path name, fs::path target)
      : name_(std::move(name)), target_(std::move(target)), file_(std::in_place, create()) {}
  Pending(const Pending&) = delete;
  Pending& operator=(const Pending&) = delete;
  ~Pending() {
    if (!temporary_.empty()) unlink(temporary_.c_str());
  }

  // The lock tells remove_abandoned_files that the writer is alive.
  void fill(std::span<const std::string_view> parts) const {
    flock(file_->get(), LOCK_EX | LOCK_NB);
    if (struct stat old{}; stat(target_.c_str(), &old) == 0) fchmod(file_->get(), old.st_mode & ACCESSPERMS);
    require(write_parts(*file_, parts) && fsync(file_->get()) == 0);
  }

  // Lets it wait under a temporary name, without a descriptor.
  void close() {
    name_temporarily();
    file_.reset();
  }

  // With `keeps_earlier`, the file that it replaces stays under the temporary name, where the file system can do that.
  void give_name(bool keeps_earlier) {
    is_first_ = access(target_.c_str(), F_OK) != 0;
    if (temporary_.empty() && link_as(target_)) return;
    name_temporarily();  // A link cannot replace a file.
    if (keeps_earlier && exchange()) return;
    require(rename(temporary_.c_str(), target_.c_str()) == 0);
    temporary_.clear();
  }

  void take_name_back() const {
    if (!temporary_.empty()) {
      exchange();
    } else if (is_first_) {
      unlink(target_.c_str());
    }
  }

 private:
  // Without a name, so that a killed writer leaves nothing. Not every file system can do that.
  int create() {
    if (access("/proc/self/fd", F_OK) == 0) {
      const int nameless = open((target_.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
      if (nameless >= 0) return nameless;
    }
    temporary_ = temporary_beside(target_);
    const int named = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    require(named >= 0);
    return named;
  }

  void name_temporarily() {
    if (!temporary_.empty()) return;
    const fs::path temporary = temporary_beside(target_);
    require(link_as(temporary));
    temporary_ = temporary;
  }

  bool exchange() const {
    return renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) == 0;
  }

  bool link_as(const fs::path& name) const {
    const std::string handle = fmt::format("/proc/self/fd/{}", file_->get());
    return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

  void require(bool is_done) const {
    if (!is_done) fail_with_errno(name_, "write");
  }

  fs::path name_;  // For messages.
  fs::path target_;
  fs::path temporary_;
  std::optional<Descriptor> file_;
  bool is_first_ = false;  // Whether nothing had its name before.
};

FileSet::FileSet() = default;

FileSet::~FileSet() = default;

void FileSet::add(const fs::path& path, std::span<const std::string_view> parts) {
  const fs::path target = follow_links(path);
  // A rename would replace a device or pipe itself. /dev/stdout may also be a file that holds earlier output.
  std::error_code absent;
  if (const std::optional<int> number = descriptor_at(target); number || fs::is_other(path, absent)) {
    const Descriptor file(number ? fcntl(*number, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (file.get() < 0 || !write_parts(file, parts)) fail_with_errno(path, "write");
    return;
  }
  if (fs::is_directory(target, absent)) {
    errno = EISDIR;
    fail_with_errno(path, "write");
  }
  pending_.emplace_back(path, target).fill(parts);
  if (std::ssize(pending_) > sysconf(_SC_OPEN_MAX) / 4) pending_.back().close();
}

void FileSet::commit() {
  auto next = pending_.begin();
  try {
    for (; next != pending_.end(); ++next) next->give_name(std::next(next) != pending_.end());
  } catch (const Error&) {
    while (next != pending_.begin()) (--next)->take_name_back();
    throw;
  }
  pending_.clear();
}

void write_file(const fs::path& path, std::span<const std::string_view> parts) {
  FileSet file;
  file.add(path, parts);
  file.commit();
}

void write_file(const fs::path& path, std::string_view bytes) { write_file(path, std::span(&bytes, 1)); }

void remove_abandoned_files(const fs::path& folder) {
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(kTemporaryPrefix) || !name.ends_with(kTemporarySuffix)) continue;
    const Descriptor file(open(entry.path().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW));
    if (file.get() >= 0 && flock(file.get(), LOCK_SH | LOCK_NB) == 0) unlink(entry.path().c_str());
  }
}

void make_folders(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error(ErrorKind::kFile, "cannot make this folder: " + error.message(), {folder});
}

}  // namespace netc
