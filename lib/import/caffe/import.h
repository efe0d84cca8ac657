#pragma once

#include <optional>
#include <vector>

#include "importer/importer.h"

namespace netc::caffe {

class Caffemodel;
struct Net;

// A prototxt, a caffemodel, or both.
class CaffeImporter : public Importer {
 public:
  explicit CaffeImporter(const ModelFormat& described = {"Caffe", ".prototxt", ".caffemodel"}) : Importer(described) {}

  FileKind recognize(const std::filesystem::path& path, std::string_view start) const override;
  void check_start(const std::filesystem::path& path, FileKind role) const override;
  // The graph has every layer of the phase. With kShapeOnly and a fork's schema, an unsupported layer is only a note,
  // and the outputs that depend on it are left out.
  Import load(const ModelFiles& files, const ModelOptions& options, WeightsMode weights) const override;
  // Weights are matched only if there is a caffemodel. Throws only if a file cannot be opened.
  Findings check(const ModelFiles& files, const ModelOptions& options) const override;
  Survey survey(const ModelFiles& files, const ModelOptions& options) const override;
  LayerBlobs blobs(const ModelFiles& files, const ModelOptions& options) const override;

 protected:
  // The layers of the chosen phase, from the prototxt or, if there is none, from `model`.
  virtual Net read_net(const ModelFiles& files, const std::optional<Caffemodel>& model,
                       const ModelOptions& options) const;
};

// Sorted by type.
std::vector<SupportedLayer> supported_layers();

}  // namespace netc::caffe
