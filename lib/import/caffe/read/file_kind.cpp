#include "caffe/read/file_kind.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"
#include "base/file.h"
#include "caffe/dnnmark/dnnmark.h"
#include "caffe/limits.h"
#include "caffe/read/tokens.h"
#include "caffe/read/wire.h"

namespace netc::caffe {
namespace {

using namespace std::string_view_literals;

struct Stranger {
  std::string_view start;
  const char* cause;
};

constexpr const char* kUtf16 = "it is UTF-16 text; save it as UTF-8";
constexpr const char* kArchive = "it is a compressed archive; unpack it first";
constexpr auto kStrangers = std::to_array<Stranger>({
    {"version https://git-lfs", "it is a Git LFS pointer, not the file itself; fetch that with 'git lfs pull'"},
    {"<", "it is a web page (HTML) or XML, not a Caffe file; download the raw file instead"},
    {"{", "it is JSON, not a Caffe file; name a prototxt or a caffemodel"},
    {"\xFF\xFE", kUtf16},
    {"\xFE\xFF", kUtf16},
    {"PK\x03\x04", kArchive},
    {"\x1F\x8B", kArchive},
    {"\x89HDF", "it is an HDF5 file, which netc does not read; save the weights from Caffe as a binary caffemodel"},
    {"\x93NUMPY", "it is a NumPy array, not a Caffe file; name a prototxt or a caffemodel"},
});

// Null unless the bytes are known to be no Caffe file.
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

FileKind kind_of(std::string_view bytes) {
  if (is_binary(bytes)) {
    // The tags of NetParameter's name, layers, input and layer. A name's length may look like any letter.
    return "\x0A\x12\x1A\xA2"sv.find(bytes.front()) == std::string_view::npos ? FileKind::kOther
                                                                              : FileKind::kCaffemodel;
  }
  return stranger_cause(bytes) == nullptr ? kind_of_text(bytes) : FileKind::kOther;
}

// By its name too, so that its own reader says what is wrong with it.
bool is_configuration(const std::filesystem::path& path, std::string_view bytes) {
  return dnnmark::starts_as_configuration(bytes) || (strcasecmp(path.extension().c_str(), ".dnnmark") == 0 &&
                                                     !is_binary(bytes) && stranger_cause(bytes) == nullptr);
}

// As much of the file as tells its kind.
FileBytes telling_start(const std::filesystem::path& path, const HeldFiles& held) {
  constexpr std::size_t kTellingText = 1 << 20;
  if (held.contains(path)) return held.at(path);
  const FileBytes start = FileBytes::start_of(path);
  return is_binary(start.bytes()) ? start : FileBytes::start_of(path, kTellingText);
}

void require_kind(FileKind wanted, const FileBytes& start) {
  const auto refuse = [](const char* fault) { throw Error(ErrorKind::kFile, fault); };
  const std::string_view bytes = start.bytes();
  const auto size = static_cast<Index>(start.file_size());
  if (wanted == FileKind::kDnnMark && size <= kMaxPrototxtBytes) return;
  const bool wants_text = wanted != FileKind::kCaffemodel;
  if (!wants_text && size > kMaxCaffemodelBytes) {
    refuse("it is past the limit of 2 GB, which Caffe cannot read either; split the model");
  }
  const FileKind kind = kind_of(bytes);
  if (kind == FileKind::kSolver) refuse("it is a solver file, not a net; name the prototxt that its 'net' field gives");
  if (kind == FileKind::kLabelMap) refuse("it is a label map, not a net; name the prototxt of a net");
  if (const char* cause = stranger_cause(bytes); kind == FileKind::kOther && cause != nullptr) refuse(cause);
  if (wants_text) {
    if (kind == FileKind::kCaffemodel) refuse("it is a caffemodel, not a prototxt; name the prototxt first");
    if (is_binary(bytes)) refuse("it is binary data, not a prototxt; check the file's name");
    if (size > kMaxPrototxtBytes) {
      fail(ErrorKind::kFile, "it is past the limit of {} MB for a prototxt; keep the weights in a caffemodel",
           kMaxPrototxtBytes >> 20);
    }
  } else if (kind == FileKind::kPrototxt) {
    refuse("it is a prototxt, not a caffemodel; name the prototxt first and the caffemodel second");
  } else if (kind == FileKind::kOther && !is_binary(bytes)) {
    refuse("it is text, not a caffemodel; check that it was downloaded whole");
  } else {
    check_wire_start(bytes, size);
  }
}

}  // namespace

FileKind identify_file(const std::filesystem::path& path) {
  const FileBytes file = telling_start(path, {});
  return is_configuration(path, file.bytes()) ? FileKind::kDnnMark : kind_of(file.bytes());
}

bool is_dnnmark(const Files& files) {
  return !files.prototxt.empty() && is_configuration(files.prototxt, telling_start(files.prototxt, files.held).bytes());
}

FileKind identify_contents(std::string_view bytes) { return kind_of(bytes); }

FileBytes open_as(FileKind wanted, const std::filesystem::path& path, const HeldFiles& held) {
  within({path}, [&] { require_kind(wanted, telling_start(path, held)); });
  return open_file(path, held);
}

}  // namespace netc::caffe
