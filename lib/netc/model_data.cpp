#include "netc/model_data.h"

#include <algorithm>

#include "format/json.h"
#include "netc/caffe_source.h"
#include "netc/netc_source.h"
#include "netc/pictures/settings.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

// Of the files that the options name. The model's own are held.
std::vector<fs::file_time_type> last_changes(const ModelOptions& options) {
  std::vector<fs::file_time_type> times;
  std::error_code left_to_the_reader;
  for (const fs::path& path : source_paths({}, options)) times.push_back(fs::last_write_time(path, left_to_the_reader));
  return times;
}

void require_unchanged(const HeldFiles& held) {
  for (const auto& [path, file] : held) file.require_unchanged();
}

// The caller's variables, to which a tensor or a function may refer, need not outlive the load.
ModelOptions options_to_keep(ModelOptions options) {
  for (auto& [layer, blobs] : options.blobs) {
    for (Tensor& blob : blobs) {
      if (!blob.has_values())
        throw Error(ErrorKind::kUsage, "a blob that is given for it has no values", {.layer = layer});
      blob = copy_of(blob);
    }
  }
  options.on_note = ModelOptions().on_note;
  return options;
}

}  // namespace

ModelData::ModelData(ModelFiles files, const ModelOptions& options)
    : source_times_(last_changes(options)), files_(hold(std::move(files))), options_(options_to_keep(options)) {}

ModelData ModelData::load(ModelFiles files, const ModelOptions& options, const LoadHints& hints) {
  if (!files.netc.empty()) {
    if (!hints.in_place && !files.held.contains(files.netc)) {
      check_netc_start(files.netc);
      files.held.emplace(files.netc, files.netc);
    }
    return outline(std::move(files), options);
  }
  const std::string doubt = find_weights(files, options, hints);
  ModelData model(std::move(files), options);
  const auto import = [&] { model.adopt(import_with_weights(model.files_, model.options_, doubt), options); };
  try {
    import();
  } catch (const Error&) {
    require_unchanged(model.files_.held);
    if (!add_fallback_shapes(model.files_, model.options_, hints)) throw;
    import();
  }
  require_unchanged(model.files_.held);
  return model;
}

ModelData ModelData::outline(ModelFiles files, const ModelOptions& options) {
  ModelData model(std::move(files), options);
  if (model.files_.netc.empty()) {
    model.has_weights_ = false;
    model.adopt(import_outline(model.files_, model.options_), options);
  } else {
    model.adopt(load_netc(model.files_.netc, model.files_.held));  // Mapped weights cost nothing to keep.
  }
  return model;
}

ModelData ModelData::from_graph(Graph graph, const ModelOptions& options) {
  verify(graph);
  ModelData model({}, options);
  model.built_ = std::make_shared<const Graph>(graph);
  model.adopt({std::move(graph), provenance_of({}, {.fuse = false})});
  if (options.fuse) model.fuse();
  return model;
}

ModelData ModelData::reload(const ModelOptions& options) const {
  return built_ ? from_graph(*built_, options) : load(files_, options, {.pairing = Pairing()});
}

ModelData ModelData::reload(std::vector<std::string> outputs, bool fuse) const {
  ModelOptions options = options_;
  if (!outputs.empty()) options.outputs = std::move(outputs);
  options.fuse = fuse;
  return reload(options);
}

ModelData ModelData::altered(Graph graph, const std::vector<std::string>& changes) const {
  verify(graph);
  ModelData model = *this;
  model.stored_provenance_ = provenance();
  std::ranges::copy(changes, std::back_inserter(model.stored_provenance_->options));
  model.built_ = std::make_shared<const Graph>(graph);
  model.graph_ = std::move(graph);
  model.fusion_.reset();
  return model;
}

void ModelData::adopt(StoredModel stored) {
  stored = with_options(std::move(stored), files_.netc, options_);
  graph_ = std::move(stored.graph);
  stored_provenance_ = std::move(stored.provenance);
  stored_pictures_ = std::move(stored.pictures);
}

void ModelData::adopt(caffe::Import imported, const ModelOptions& listener) {
  std::ranges::for_each(imported.notes, listener.on_note);
  notes_ = std::move(imported.notes);
  graph_ = std::move(imported.graph);
  if (options_.fuse) fuse();
}

void ModelData::fuse() {
  if (fusion_ || (stored_provenance_ && stored_provenance_->fused)) return;
  fusion_ = within({files_.main()}, [&] { return netc::fuse(graph_); });
}

PictureSettings ModelData::picture_settings() const {
  return gather_picture_settings(graph_, files_, options_.pictures, stored_pictures_);
}

std::vector<std::string> ModelData::labels() const {
  const fs::path& file = options_.pictures.labels_file;
  return file.empty() ? stored_pictures_.labels : read_labels(file, outputs());
}

Provenance ModelData::provenance() const {
  Provenance provenance = stored_provenance_ ? *stored_provenance_ : provenance_of(files_, options_);
  provenance.fused = provenance.fused || fusion_.has_value();
  return provenance;
}

void ModelData::require_unchanged_weights() const {
  if (!files_.netc.empty()) require_unchanged(files_.held);
}

void ModelData::require_unchanged_sources() const {
  require_unchanged(files_.held);
  if (last_changes(options_) != source_times_) {
    throw Error(ErrorKind::kFile, "the model's files changed while they were being converted; try again",
                {files_.main()});
  }
}

std::string ModelData::layers_json() const { return source_layers_json(graph_); }

std::string ModelData::operations_json() const { return nodes_json(graph_); }

void ModelData::require_weights() const {
  if (!has_weights_) fail(ErrorKind::kUsage, "an outline has no weights; use Model::load");
}

}  // namespace netc
