#include "common/result_files.h"

#include <unistd.h>

#include <utility>

#include "api/file_kind.h"
#include "base/descriptor.h"
#include "common/console.h"

namespace netc::app {
namespace {

namespace fs = std::filesystem;

bool is_binary(std::string_view extension) {
  return extension == ".netc" || extension == ".onnx" || extension == ".png";
}

// An option whose value was forgotten takes the next argument, such as an image, for its file.
void refuse_misleading_name(const fs::path& path, std::string_view extension) {
  const std::string given = lower_extension(path);
  const bool is_known = kind_by_name(path) != FileKind::kUnknown;
  const bool misleads = is_binary(extension) ? (is_known && given != ".bin") || given == ".json" : is_known;
  if (given == extension || !misleads) return;
  throw Error(ErrorKind::kUsage,
              fmt::format("this would be a {0} file under a {1} name; end the name in {0}{2}", extension, given,
                          given == ".onnx" ? ", or use netc toonnx" : ""),
              {path});
}

void require_writable(const fs::path& path) {
  std::error_code absent;
  if (fs::is_directory(path, absent)) throw Error(ErrorKind::kFile, "it is a folder; name a file in it", {path});
  if (!fs::is_symlink(path, absent) && access((path.parent_path() / ".").c_str(), W_OK) != 0)
    fail_with_errno(path, "write");
}

}  // namespace

bool is_standard_output(const fs::path& path) {
  return path == kStandardOutput || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

void ResultFiles::claim(const fs::path& path, std::string_view extension) {
  if (is_standard_output(path)) {
    if (std::exchange(output_is_taken_, true))
      fail(ErrorKind::kUsage, "two results would go to standard output; give one of them a file");
    if (is_binary(extension) && isatty(STDOUT_FILENO) != 0)
      fail(ErrorKind::kUsage, "a {} file is no text for a terminal; name a file, or use a pipe", extension);
    return print_to_standard_error();
  }
  std::error_code left_to_the_writer;
  if (path.empty() || fs::is_other(path, left_to_the_writer)) return;  // A device or a pipe loses nothing.
  refuse_to_overwrite(path, sources_);
  refuse_misleading_name(path, extension);
  require_writable(path);
  const fs::path place = fs::weakly_canonical(fs::absolute(path), left_to_the_writer);
  if (!left_to_the_writer && !taken_.insert(place).second)
    fail(ErrorKind::kUsage, "two results would be written to '{}'; give each a file of its own", path.native());
}

std::string wrote_line(const fs::path& path) {
  return is_standard_output(path) ? "" : fmt::format("wrote {}\n", printable(path.native()));
}

}  // namespace netc::app
