#include "jobs/results_file.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "base/descriptor.h"

namespace netc {
namespace {

bool starts_as_result(std::string_view line) {
  const auto agrees = [&](std::string_view start) { return start.starts_with(line.substr(0, start.size())); };
  return agrees(R"({"file":)") || agrees(R"({"frame":)");
}

}  // namespace

ResultsFile::ResultsFile(std::filesystem::path path)
    : path_(std::move(path)),
      absolute_path_(std::filesystem::absolute(path_)),
      file_(std::fopen(path_.c_str(), "ae"), std::fclose) {
  if (!file_) fail_with_errno(path_, "write");
  is_regular_ = std::filesystem::is_regular_file(path_);
  if (is_regular_ && flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(ErrorKind::kFile, "another run is writing it; wait for that, or choose another file", {path_});
  }
  if (is_regular_) bytes_ = lseek(fileno(file_.get()), 0, SEEK_END);
}

void ResultsFile::resume(const std::function<void(const StoredResult&)>& take) {
  if (!is_regular_) return;
  std::ifstream lines(path_);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    // After a power cut, a file may end in zeros.
    if (lines.eof() && (starts_as_result(line) || (number > 1 && line.ends_with('\0')))) break;
    if (const std::optional<StoredResult> result = parse_result(line)) {
      take(*result);
    } else if (line.find_first_not_of(" \t\r") != std::string::npos) {
      throw Error(ErrorKind::kFile, "this is no line of netrun's results, so the file is left alone; choose another",
                  {path_, number});
    }
    if (!lines.eof()) kept_bytes_ += std::ssize(line) + 1;
  }
  if (!lines.eof()) throw Error(ErrorKind::kFile, "cannot read it, so it is left alone; choose another", {path_});
}

void ResultsFile::start_afresh(bool overwrite, bool can_resume) {
  Index count = 0;
  resume([&](const StoredResult&) { ++count; });
  if (!overwrite && (count > 0 || kept_bytes_ < bytes_)) {
    throw Error(ErrorKind::kFile,
                can_resume ? diagnose("it holds results already; add {} to go on from them, or {} to replace them",
                                      Option::kResume, Option::kOverwrite)
                           : diagnose("it holds results already; add {} to replace them", Option::kOverwrite),
                {path_});
  }
  kept_bytes_ = 0;
}

void ResultsFile::append(std::string_view line) {
  require_unchanged();
  if (kept_bytes_ != bytes_) drop_the_rest();
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t written = write(fileno(file_.get()), rest.data(), rest.size());
    if (written > 0) rest.remove_prefix(written);
    if (written >= 0 || errno == EINTR) continue;
    const int cause = errno;
    drop_the_rest();
    errno = cause;
    fail_with_errno(path_, "write");
  }
  bytes_ = kept_bytes_ += std::ssize(line);
}

void ResultsFile::finish() {
  if (is_regular_ && fsync(fileno(file_.get())) != 0) fail_with_errno(path_, "write");
  require_unchanged();
}

void ResultsFile::require_unchanged() const {
  if (!is_regular_) return;
  struct stat own {};
  struct stat named {};
  if (fstat(fileno(file_.get()), &own) == 0 && stat(absolute_path_.c_str(), &named) == 0 &&
      own.st_dev == named.st_dev && own.st_ino == named.st_ino && own.st_size == bytes_) {
    return;
  }
  throw Error(ErrorKind::kFile,
              diagnose("it was replaced, removed or changed during the run; add {} to run the images that it lacks",
                       Option::kResume),
              {path_});
}

void ResultsFile::drop_the_rest() {
  if (is_regular_ && ftruncate(fileno(file_.get()), kept_bytes_) != 0) fail_with_errno(path_, "write");
  bytes_ = kept_bytes_;
}

}  // namespace netc
