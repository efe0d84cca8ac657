#include "formats/formats.h"

#include <algorithm>
#include <cctype>

#include "caffe/companions.h"
#include "caffe/import.h"
#include "darknet/darknet.h"
#include "data/npy.h"
#include "data/text_lines.h"
#include "dnnmark/dnnmark.h"
#include "importer/file_start.h"
#include "onnx_import/import.h"
#include "stored/stored.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

// The first that recognises a file takes it, so the surest come first.
const std::vector<std::shared_ptr<const Importer>>& importers() {
  static const std::vector<std::shared_ptr<const Importer>> all = {
      std::make_shared<StoredImporter>(),           std::make_shared<onnx_import::OnnxImporter>(),
      std::make_shared<darknet::DarknetImporter>(), std::make_shared<dnnmark::DnnMarkImporter>(),
      std::make_shared<caffe::CaffeImporter>(),
  };
  return all;
}

fs::path without_txt(const fs::path& path) {
  return lower_extension(path) == ".txt" && lower_extension(path.stem()) == ".prototxt" ? path.stem() : path;
}

}  // namespace

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

std::string lower_extension(const fs::path& path) { return lower_case(path.extension()); }

std::string model_stem(const fs::path& path) { return without_txt(path).stem(); }

std::vector<ModelFormat> all_formats() {
  return map_each(importers(), [](const auto& importer) { return importer->format; });
}

Recognition recognize_name(const fs::path& path) {
  const std::string extension = lower_extension(without_txt(path));
  for (const auto& importer : importers()) {
    const ModelFormat& format = importer->format;
    const bool is_whole = format.weights_extension.empty();
    if (!is_whole && extension == format.weights_extension) return {FileKind::kWeights, importer};
    if (extension != format.extension) continue;
    return {format.is_converted ? FileKind::kNetc : is_whole ? FileKind::kWholeModel : FileKind::kNet, importer};
  }
  return {};
}

Recognition recognize_file(const fs::path& path, const HeldFiles& held) {
  const FileBytes start = telling_start(path, held);
  for (const auto& importer : importers()) {
    const FileKind kind = importer->recognize(path, start.bytes());
    if (kind != FileKind::kUnknown) return {kind, importer};
  }
  return recognize_name(path);
}

std::shared_ptr<const Importer> importer_of(const ModelFiles& files) {
  if (files.importer) return files.importer;
  Recognition found = recognize_file(files.main(), files.held);
  if (found.importer) return found.importer;
  // The reader of the weights' format can best say what is wrong with their net.
  if (!files.weights.empty()) found = recognize_file(files.weights, files.held);
  if (found.kind == FileKind::kWeights) return found.importer;
  const char* cause = stranger_cause(telling_start(files.main(), files.held).bytes());
  if (cause == nullptr)
    cause =
        "it is in no format that netc reads; give a prototxt, a caffemodel, a cfg, an ONNX file or a .netc "
        "file";
  throw Error(ErrorKind::kFile, cause, {files.main()});
}

std::vector<SupportedLayer> supported_layers() { return caffe::supported_layers(); }

Tensor read_mean_file(const fs::path& path) {
  return within({path}, [&] {
    return as_mean(is_npy(FileBytes::start_of(path).bytes()) ? read_npy(path) : caffe::read_blob_file(path));
  });
}

std::vector<std::string> read_label_file(const fs::path& path) {
  if (caffe::is_label_map(path)) return caffe::read_label_map(path);
  std::vector<std::string> labels;
  TextLines lines(path);
  while (std::optional<std::string> line = lines.next()) labels.push_back(std::move(*line));
  return labels;
}

}  // namespace netc
