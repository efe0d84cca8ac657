#pragma once

#include <map>

#include "caffe/import.h"

// Caffe's own library runs any range of a net's layers, and shows its blobs before anything has run.
namespace netc::caffe {

struct LayerSketch {
  SourceLayer source;         // Under the name by which ModelOptions::blobs knows it.
  std::string own_name;       // Which need not be unique.
  bool is_supported = false;  // At the inputs' sizes.
  bool has_weights = false;   // Whether the files hold all of them.
  std::vector<Tensor> blobs;  // Only their shapes, unless values were asked for.
};

struct Sketch {
  bool forces_backward = false;
  std::vector<LayerSketch> layers;
  std::vector<std::pair<std::string, Shape>> inputs;
  std::map<std::string, Shape> outputs;  // Those of the options, as far as their layers are supported.
};

// Loads some layers of a net. What they read from the others are inputs, whose sizes the options must give. No loss
// starts a gradient by itself. All layers keep their numbers, and so their weights and their recurrent states.
class PartImporter : public CaffeImporter {
 public:
  // `kept` counts the layers of the phase, and is sorted. Without it, the part is the whole net, with its own inputs.
  explicit PartImporter(std::optional<std::vector<LayerId>> kept = {}) : kept_(std::move(kept)) {}

  // Throws if the files cannot be read, or if their weights do not suit the net. The blobs of the `valued` layers hold
  // what they would in Caffe: the files' values, else their fillers', else zeros.
  Sketch sketch(const ModelFiles& files, const ModelOptions& options, std::span<const LayerId> valued) const;
  // Writes the whole net as a caffemodel, with these blobs for each layer.
  void save(const ModelFiles& files, const ModelOptions& options, const std::vector<std::vector<Tensor>>& blobs,
            const std::filesystem::path& path) const;

 private:
  Net read_net(const ModelFiles& files, const std::optional<Caffemodel>& model,
               const ModelOptions& options) const override;
  Net part_of(Net net) const;

  std::optional<std::vector<LayerId>> kept_;
};

}  // namespace netc::caffe
