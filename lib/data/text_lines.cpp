#include "data/text_lines.h"

#include <fstream>
#include <sstream>

#include "base/file.h"

namespace netc {
namespace {

constexpr int kEnd = std::filebuf::traits_type::eof();
constexpr std::size_t kLongestLine = 1 << 16;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kBlanks = " \t\f\x1a";  // The last is the end-of-file mark of DOS.

}  // namespace

TextLines::TextLines(const std::filesystem::path& path) : location_{path} {
  FileBytes::start_of(path, 0);  // Says why if it cannot be read. The lines are streamed, so that no page of it stays.
  auto file = std::make_unique<std::filebuf>();
  file->open(path, std::ios::in);
  file_ = std::move(file);
}

TextLines::TextLines(const std::filesystem::path& path, std::string_view bytes)
    : file_(std::make_unique<std::stringbuf>(std::string(bytes), std::ios::in)), location_{path} {}

std::optional<std::string> TextLines::next() {
  while (file_->sgetc() != kEnd) {
    std::string line = read_line();
    if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    line.erase(line.find_last_not_of(kBlanks) + 1);
    if (!line.empty()) return line.substr(line.find_first_not_of(kBlanks));
  }
  return std::nullopt;
}

std::string TextLines::read_line() {
  ++location_.line;
  std::string line;
  for (int byte = file_->sbumpc(); byte != kEnd && byte != '\n'; byte = file_->sbumpc()) {
    if (byte == '\r') {
      if (file_->sgetc() == '\n') file_->sbumpc();
      break;
    }
    if (byte == 0) throw Error(ErrorKind::kFile, "it is UTF-16 or binary data; save it as UTF-8 text", location_);
    if (line.size() == kLongestLine) {
      throw Error(ErrorKind::kFile, fmt::format("this line is past the limit of {} bytes", kLongestLine), location_);
    }
    line += static_cast<char>(byte);
  }
  return line;
}

}  // namespace netc
