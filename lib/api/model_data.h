#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/loading.h"
#include "format/netc_file.h"
#include "graph/ports.h"
#include "netc/model.h"
#include "passes/fuse.h"

namespace netc {

class Engine;

// The implementation of Model, with all that only our own tools need. Copies share the weights.
class ModelData {
 public:
  using Engines = std::vector<std::pair<SessionOptions, std::weak_ptr<Engine>>>;

  // It is fused unless the options say otherwise. A .netc file stays as it was stored.
  static ModelData load(ModelFiles files, const ModelOptions& options = {}, const LoadHints& hints = {});

  // The same without reading or needing any weights. The result can be described, but neither saved nor run.
  static ModelData outline(ModelFiles files, const ModelOptions& options = {});

  // A net that was built in code. It takes the options as a .netc file does, and is fused unless they say otherwise.
  static ModelData from_graph(Graph graph, const ModelOptions& options = {});

  // The same net under other options.
  ModelData reload(const ModelOptions& options) const;
  // The same under its own, but with these outputs, unless there are none, and fused or not.
  ModelData reload(std::vector<std::string> outputs, bool fuse) const;
  // With a changed graph of the same ports and layers. `changes` are the options that say how, for the provenance.
  ModelData altered(Graph graph, const std::vector<std::string>& changes) const;
  // Whether it comes from a .netc file or from code, and so keeps no blobs but its outputs.
  bool is_stored() const { return stored_provenance_.has_value(); }

  const std::vector<InputInfo>& inputs() const { return inputs_; }
  const std::vector<OutputInfo>& outputs() const { return outputs_; }
  const std::vector<SourceLayer>& layers() const { return graph_.layers; }

  const std::vector<std::string>& notes() const { return notes_; }
  const Graph& graph() const { return graph_; }
  const ModelFiles& files() const { return files_; }
  const ModelOptions& options() const { return options_; }

  // What is stored, with the options over it and the mean file that the prototxt names, all as of loading.
  const ImageSettings& picture_settings() const { return pictures_; }
  const std::vector<std::string>& labels() const { return pictures_.labels; }
  const ImageFiles& picture_files() const { return picture_files_; }

  // What saving would record. Reads Caffe's files whole.
  Provenance provenance() const;
  // All that saving would store. It reads them too.
  StoredModel contents() const { return {graph_, provenance(), pictures_, notes_to_store_}; }

  // Every file that it was made from.
  Paths sources() const { return source_paths(files_, options_); }

  // Does nothing if it is fused already.
  void fuse();

  // What fusing did, unless it was left out or done before the model was stored.
  const std::optional<FusionReport>& fusion() const { return fusion_; }

  // Throws for an outline.
  void require_weights() const;

  // Throws if they lie in place in a .netc file, and that has been written into.
  void require_unchanged_weights() const;

  // For writers, after provenance(). Otherwise its hashes could be those of newer files, and the result would pass for
  // up to date.
  void require_unchanged_sources() const;

  // The user's layers with their parameters.
  std::string layers_json() const;

  // What will run, each with the user's layers that it stands for.
  std::string operations_json() const;

  // Those of a Model's sessions. Only Engine uses this, under its lock.
  Engines& engines() const { return *engines_; }

 private:
  friend Model share(ModelData data);

  ModelData(ModelFiles files, const ModelOptions& options);
  void adopt(Import imported, const ModelOptions& listener);
  void describe_ports();
  void read_picture_files(const ImageFiles& earlier);

  std::vector<std::filesystem::file_time_type> source_times_;  // Of the options' files, before the load.
  ModelFiles files_;                                           // With their importer.
  ModelOptions options_;
  Graph graph_;
  std::vector<InputInfo> inputs_;
  std::vector<OutputInfo> outputs_;
  std::vector<std::string> notes_;
  std::vector<std::string> notes_to_store_;
  std::optional<Provenance> stored_provenance_;
  ImageSettings pictures_;
  ImageFiles picture_files_;
  std::optional<FusionReport> fusion_;
  bool has_weights_ = true;
  std::shared_ptr<Engines> engines_;
};

// From the one to the other.
Model share(ModelData data);
const ModelData& internals(const Model& model);

inline Model load_model(ModelFiles files, const ModelOptions& options = {}, const LoadHints& hints = {}) {
  return share(ModelData::load(std::move(files), options, hints));
}

}  // namespace netc
