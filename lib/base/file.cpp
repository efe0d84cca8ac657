#include "base/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <optional>
#include <random>
#include <system_error>

#include "base/descriptor.h"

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
  return target.parent_path() / fmt::format("{}{:08x}{}", kTemporaryPrefix, std::random_device()(), kTemporarySuffix);
}

// The lock tells remove_abandoned_files that the writer is alive.
bool fill(const Descriptor& file, const fs::path& target, std::span<const std::string_view> parts) {
  flock(file.get(), LOCK_EX | LOCK_NB);
  if (struct stat old{}; stat(target.c_str(), &old) == 0) fchmod(file.get(), old.st_mode & ACCESSPERMS);
  return write_parts(file, parts) && fsync(file.get()) == 0;
}

bool discard(const fs::path& temporary) {
  const int cause = errno;
  unlink(temporary.c_str());
  errno = cause;
  return false;
}

bool move_into_place(const fs::path& temporary, const fs::path& target) {
  return rename(temporary.c_str(), target.c_str()) == 0 || discard(temporary);
}

bool write_named(const fs::path& target, std::span<const std::string_view> parts) {
  const fs::path temporary = temporary_beside(target);
  const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.get() < 0) return false;
  return fill(file, target, parts) ? move_into_place(temporary, target) : discard(temporary);
}

// The file gets a name only when it is whole, so a killed writer leaves nothing. Not every file system can do that.
bool write_atomically(const fs::path& target, std::span<const std::string_view> parts) {
  const Descriptor file(open((target.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
  const std::string handle = fmt::format("/proc/self/fd/{}", file.get());
  if (file.get() < 0 || access(handle.c_str(), F_OK) != 0) return write_named(target, parts);
  const auto link_as = [&](const fs::path& name) {
    return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (!fill(file, target, parts)) return false;
  if (link_as(target)) return true;
  const fs::path temporary = temporary_beside(target);  // A link cannot replace a file.
  return errno == EEXIST && link_as(temporary) && move_into_place(temporary, target);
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
bool write_through_links(fs::path path, std::span<const std::string_view> parts) {
  for (int links = 0; links < MAXSYMLINKS; ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return write_atomically(path, parts);
    // /dev/stdout may be a file that holds earlier output, and that its opener would lose to a rename.
    if (const std::optional<int> number = descriptor_at(path)) {
      return write_parts(Descriptor(fcntl(*number, F_DUPFD_CLOEXEC, 0)), parts);
    }
    path = path.parent_path() / next;
  }
  errno = ELOOP;
  return false;
}

}  // namespace

void write_file(const fs::path& path, std::span<const std::string_view> parts) {
  std::error_code ignored;
  if (fs::is_other(path, ignored)) {  // A rename would replace the device or pipe itself.
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (file.get() < 0 || !write_parts(file, parts)) fail_with_errno(path, "write");
  } else if (!write_through_links(path, parts)) {
    fail_with_errno(path, "write");
  }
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
