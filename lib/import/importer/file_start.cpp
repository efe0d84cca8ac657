#include "importer/file_start.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace netc {
namespace {

struct Stranger {
  std::string_view start;
  const char* cause;
};

constexpr const char* kUtf16 = "it is UTF-16 text; save it as UTF-8";
constexpr const char* kArchive = "it is a compressed archive; unpack it first";
constexpr auto kStrangers = std::to_array<Stranger>({
    {"version https://git-lfs", "it is a Git LFS pointer, not the file itself; fetch that with 'git lfs pull'"},
    {"<", "it is a web page (HTML) or XML, not a model; download the raw file instead"},
    {"{", "it is JSON, not a Caffe file; name a prototxt or a caffemodel"},
    {"\xFF\xFE", kUtf16},
    {"\xFE\xFF", kUtf16},
    {"PK\x03\x04", kArchive},
    {"\x1F\x8B", kArchive},
    {"\x89HDF", "it is an HDF5 file, which netc does not read; save the weights from Caffe as a binary caffemodel"},
    {"\x93NUMPY", "it is a NumPy array, not a Caffe file; name a prototxt or a caffemodel"},
});

}  // namespace

const char* stranger_cause(std::string_view bytes) {
  bytes = without_byte_order_mark(bytes);
  const std::size_t first = bytes.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return "it is empty; check that it was saved or downloaded whole";
  for (const Stranger& stranger : kStrangers) {
    if (bytes.substr(first).starts_with(stranger.start)) return stranger.cause;
  }
  return nullptr;
}

bool is_binary(std::string_view bytes) {
  return std::ranges::any_of(bytes.substr(0, 4096),
                             [](unsigned char byte) { return byte < ' ' && !std::isspace(byte); });
}

FileBytes telling_start(const std::filesystem::path& path, const HeldFiles& held) {
  constexpr std::size_t kTellingText = 1 << 20;
  if (held.contains(path)) return held.at(path);
  const FileBytes start = FileBytes::start_of(path);
  return is_binary(start.bytes()) ? start : FileBytes::start_of(path, kTellingText);
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

}  // namespace netc
