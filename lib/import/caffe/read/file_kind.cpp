#include "caffe/read/net.h"

#include "base/error.h"
#include "base/file.h"
#include "caffe/import.h"
#include "caffe/limits.h"
#include "caffe/read/tokens.h"
#include "caffe/read/wire.h"
#include "importer/file_start.h"

namespace netc::caffe {
namespace {

using namespace std::string_view_literals;

FileKind kind_of(std::string_view bytes) {
  if (is_binary(bytes)) {
    // The tags of NetParameter's name, layers, input and layer. A name's length may look like any letter.
    return "\x0A\x12\x1A\xA2"sv.find(bytes.front()) == std::string_view::npos ? FileKind::kUnknown : FileKind::kWeights;
  }
  return stranger_cause(bytes) == nullptr ? kind_of_text(bytes) : FileKind::kUnknown;
}

void require_kind(FileKind wanted, const FileBytes& start) {
  const auto refuse = [](const char* fault) { throw Error(ErrorKind::kFile, fault); };
  const std::string_view bytes = start.bytes();
  const auto size = static_cast<Index>(start.file_size());
  const bool wants_text = wanted != FileKind::kWeights;
  if (!wants_text && size > kMaxCaffemodelBytes) {
    refuse("it is past the limit of 2 GB, which Caffe cannot read either; split the model");
  }
  const FileKind kind = kind_of(bytes);
  if (kind == FileKind::kSolver) refuse("it is a solver file, not a net; name the prototxt that its 'net' field gives");
  if (kind == FileKind::kLabelMap) refuse("it is a label map, not a net; name the prototxt of a net");
  if (const char* cause = stranger_cause(bytes); kind == FileKind::kUnknown && cause != nullptr) refuse(cause);
  if (wants_text) {
    if (kind == FileKind::kWeights) refuse("it is a caffemodel, not a prototxt; name the prototxt first");
    if (is_binary(bytes)) refuse("it is binary data, not a prototxt; check the file's name");
    if (size > kMaxPrototxtBytes) {
      fail(ErrorKind::kFile, "it is past the limit of {} MB for a prototxt; keep the weights in a caffemodel",
           kMaxPrototxtBytes >> 20);
    }
  } else if (kind == FileKind::kNet) {
    refuse("it is a prototxt, not a caffemodel; name the prototxt first and the caffemodel second");
  } else if (kind == FileKind::kUnknown && !is_binary(bytes)) {
    refuse("it is text, not a caffemodel; check that it was downloaded whole");
  } else {
    kWire.check_start(bytes, size);
  }
}

}  // namespace

FileKind CaffeImporter::recognize(const std::filesystem::path& /*path*/, std::string_view start) const {
  return kind_of(start);
}

void CaffeImporter::check_start(const std::filesystem::path& path, FileKind role) const {
  within({path}, [&] { require_kind(role, telling_start(path, {})); });
}

FileBytes open_as(FileKind wanted, const std::filesystem::path& path, const HeldFiles& held) {
  within({path}, [&] { require_kind(wanted, telling_start(path, held)); });
  return open_file(path, held);
}

}  // namespace netc::caffe
