#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "format/netc_file.h"
#include "netc/model_files.h"
#include "netc/model_options.h"
#include "netc/ports.h"
#include "passes/fuse.h"

namespace netc {

// A net, read from Caffe's files or from a .netc file. Copies share the weights.
class Model {
 public:
  // Caffe's files are fused unless the options say otherwise. A .netc file stays as it was stored.
  static Model load(ModelFiles files, const ModelOptions& options = {});

  // The same without reading or needing any weights. The result can be described, but neither saved nor run.
  static Model outline(ModelFiles files, const ModelOptions& options = {});

  // The same files and options again, but with these outputs, unless there are none, and fused or not.
  Model reload(std::vector<std::string> outputs, bool fuse) const;
  // Whether it comes from a .netc file, which keeps no blobs but its outputs.
  bool is_stored() const { return stored_provenance_.has_value(); }

  std::vector<InputInfo> inputs() const { return describe_inputs(graph_); }
  std::vector<OutputInfo> outputs() const { return describe_outputs(graph_); }
  const std::vector<SourceLayer>& layers() const { return graph_.layers; }

  const Graph& graph() const { return graph_; }

  // What is stored, with the options over it and the mean file that the prototxt names. Reads the options' files.
  PictureSettings picture_settings() const;
  // The labels of those alone, which a run on tensors needs too.
  std::vector<std::string> labels() const;

  // What save() would record. Reads Caffe's files whole.
  Provenance provenance() const;

  // Every file that it was made from.
  Paths sources() const { return source_paths(files_, options_); }

  // Does nothing if it is fused already.
  void fuse();

  // What fusing did, unless it was left out or done before the model was stored.
  const std::optional<FusionReport>& fusion() const { return fusion_; }

  // Writes a .netc file atomically, and never over one of the sources.
  void save(const std::filesystem::path& path) const;

  // For writers, after provenance(). Otherwise its hashes could be those of newer files, and the result would pass for
  // up to date.
  void require_unchanged_sources() const;

  // The user's layers with their parameters.
  std::string layers_json() const;

  // What will run, each with the user's layers that it stands for.
  std::string operations_json() const;

 private:
  friend class Session;

  Model(ModelFiles files, ModelOptions options);
  void read_netc();
  void adopt(caffe::Import imported);
  void require_weights() const;
  Graph release_graph() &&;

  ModelFiles files_;
  ModelOptions options_;
  std::vector<std::filesystem::file_time_type> source_times_;  // When the sources had last changed before the load.
  Graph graph_;
  std::optional<Provenance> stored_provenance_;
  PictureSettings stored_pictures_;
  std::optional<FusionReport> fusion_;
  bool has_weights_ = true;
};

}  // namespace netc
