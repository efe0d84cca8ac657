#include "importer/importer.h"

namespace netc {

Paths ModelFiles::all() const {
  Paths paths{net, weights};
  std::erase(paths, std::filesystem::path());
  return paths;
}

Findings Importer::check(const ModelFiles& files, const ModelOptions& options) const {
  try {
    return {.layers = load(files, options, WeightsMode::kValues).graph.layers};
  } catch (const Error& error) {
    return {.errors = {error.diagnostic()}};
  }
}

LayerBlobs Importer::blobs(const ModelFiles& files, const ModelOptions& /*options*/) const {
  throw Error(ErrorKind::kUsage, "only Caffe's files keep each layer's blobs; load the prototxt and caffemodel",
              {files.net});
}

}  // namespace netc
