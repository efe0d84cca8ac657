#include "netc/pictures/results_file.h"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace netc {
namespace {

bool starts_as_answer(std::string_view line) {
  const auto agrees = [&](std::string_view start) { return start.starts_with(line.substr(0, start.size())); };
  return agrees(R"({"file":)") || agrees(R"({"frame":)");
}

}  // namespace

ResultsFile::ResultsFile(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "ae"), std::fclose) {
  if (!file_) fail_to_write();
  is_regular_ = std::filesystem::is_regular_file(path_);
  if (is_regular_ && flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(ErrorKind::kFile, "another run is writing it; wait for that, or choose another file", {path_});
  }
}

void ResultsFile::read(const std::function<void(const StoredAnswer&)>& take) {
  if (!is_regular_) return;
  std::ifstream lines(path_);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (lines.eof() && (number > 1 || starts_as_answer(line))) break;
    if (const std::optional<StoredAnswer> answer = parse_answer(line)) {
      take(*answer);
    } else if (line.find_first_not_of(" \t\r") != std::string::npos) {
      throw Error(ErrorKind::kFile, "this is no line of netrun's results, so the file is left alone; choose another",
                  {path_, number});
    }
    whole_bytes_ += std::ssize(line) + 1;
  }
}

void ResultsFile::keep() {
  if (is_regular_ && ftruncate(fileno(file_.get()), whole_bytes_) != 0) fail_to_write();
}

void ResultsFile::clear() {
  whole_bytes_ = 0;
  keep();
}

void ResultsFile::append(std::string line) {
  line += '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t written = write(fileno(file_.get()), rest.data(), rest.size());
    if (written > 0) rest.remove_prefix(written);
    if (written >= 0 || errno == EINTR) continue;
    const int cause = errno;
    keep();
    errno = cause;
    fail_to_write();
  }
  whole_bytes_ += std::ssize(line);
}

void ResultsFile::finish() {
  if (is_regular_ && fsync(fileno(file_.get())) != 0) fail_to_write();
}

void ResultsFile::fail_to_write() const {
  throw Error(ErrorKind::kFile, "cannot write it: " + std::generic_category().message(errno), {path_});
}

}  // namespace netc
