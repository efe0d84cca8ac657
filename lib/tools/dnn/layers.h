#pragma once

#include <map>
#include <string>
#include <vector>

#include "dnn/listing.h"
#include "importer/importer.h"
#include "netc/dnn/core.h"

namespace netc::dnn_core {

struct Top {
  std::string value;                    // The library's name for it.
  const SourceLayer* writer = nullptr;  // It lives as long as the layers.
};

// A net's layers by OpenCV's ids and names. An ONNX or .netc model has one for each output.
class Layers {
 public:
  explicit Layers(const ModelFiles& files);

  // Throws if there is none such.
  const ListedLayer& at(int id) const;
  // Or -1.
  int id_of(const std::string& name) const;
  // Of the one that stands for a layer of the library's.
  int id_of_source(const std::string& name) const;
  // Those of the layer with this name, or of the last layer without one, or else the blob's final value.
  std::vector<Top> tops(const std::string& name) const;

  std::vector<ListedLayer> listed;
  std::vector<LayerName> names;
  std::vector<int> unconnected;
  Names inputs;
  std::vector<Shape> input_shapes;
  std::vector<Shape> fixed_axes;  // For each input, those that cannot change once the model is loaded.
  bool lists_only_outputs;

 private:
  std::vector<ListedLayer> read_layers(const ModelFiles& files);
  std::vector<ListedLayer> read_outputs(const ModelFiles& files);
  void find_unconnected();

  std::map<std::string, int> ids_;
  std::map<std::string, int> source_ids_;
};

}  // namespace netc::dnn_core
