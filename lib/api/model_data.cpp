#include "api/model_data.h"

#include <algorithm>
#include <utility>

#include "api/image_settings.h"
#include "builder/graph_importer.h"
#include "json/json.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

// Of the files that the options name. The model's own are held, and so are its mean and labels.
std::vector<fs::file_time_type> last_changes(ModelOptions options) {
  options.pictures = {};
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
    : source_times_(last_changes(options)), files_(std::move(files)), options_(options_to_keep(options)) {}

ModelData ModelData::load(ModelFiles files, const ModelOptions& options, const LoadHints& hints) {
  files.importer = importer_of(files);
  const std::string doubt = find_weights(files, options, hints);
  // A converted model's weights are views of its file. Any other's are copied out of it.
  const bool copies = files.importer->format.is_converted && !hints.in_place;
  ModelData model(hold(std::move(files), copies), options);
  model.adopt(import_at_any_size(model.files_, model.options_, hints, doubt), options);
  require_unchanged(model.files_.held);
  model.read_picture_files(hints.picture_files);
  return model;
}

ModelData ModelData::outline(ModelFiles files, const ModelOptions& options) {
  ModelData model(hold(std::move(files)), options);
  Import imported;
  try {
    imported = import_model(model.files_, model.options_, WeightsMode::kShapeOnly);
  } catch (const Error&) {
    if (!add_data_layer_sizes(model.files_, model.options_)) throw;
    imported = import_model(model.files_, model.options_, WeightsMode::kShapeOnly);
  }
  model.adopt(std::move(imported), options);
  model.has_weights_ = model.is_stored();
  model.read_picture_files({});
  return model;
}

ModelData ModelData::from_graph(Graph graph, const ModelOptions& options) {
  StoredModel made{std::move(graph), provenance_of({}, {.fuse = false})};
  return load({.importer = std::make_shared<GraphImporter>(std::move(made))}, options);
}

ModelData ModelData::reload(const ModelOptions& options) const {
  return load(files_, options, {.pairing = Pairing(), .picture_files = picture_files_});
}

ModelData ModelData::reload(std::vector<std::string> outputs, bool fuse) const {
  ModelOptions options = options_;
  if (!outputs.empty()) options.outputs = std::move(outputs);
  options.fuse = fuse;
  return reload(options);
}

ModelData ModelData::altered(Graph graph, const std::vector<std::string>& changes) const {
  ModelData model = *this;
  model.stored_provenance_ = provenance();
  std::ranges::copy(changes, std::back_inserter(model.stored_provenance_->options));
  model.graph_ = std::move(graph);
  model.fusion_.reset();
  model.describe_ports();
  model.files_.importer = std::make_shared<GraphImporter>(model.contents());
  return model;
}

void ModelData::adopt(Import imported, const ModelOptions& listener) {
  for (const Diagnostic& note : imported.notes) {
    listener.on_note(notes_.emplace_back(note.describe(as_flag)));
    if (note.location.file.empty()) notes_to_store_.push_back(notes_.back());
  }
  graph_ = std::move(imported.graph);
  stored_provenance_ = std::move(imported.provenance);
  pictures_ = std::move(imported.pictures);
  if (options_.fuse && !imported.stays_as_stored) fuse();
  if (!fusion_) describe_ports();
}

void ModelData::describe_ports() {
  inputs_ = describe_inputs(graph_);
  outputs_ = describe_outputs(graph_);
}

void ModelData::fuse() {
  if (fusion_ || (stored_provenance_ && stored_provenance_->fused)) return;
  fusion_ = within({files_.main()}, [&] { return netc::fuse(graph_); });
  describe_ports();
}

void ModelData::read_picture_files(const ImageFiles& earlier) {
  picture_files_ = earlier;
  pictures_ = gather_picture_settings(graph_, files_, options_.pictures, std::move(pictures_), &picture_files_);
  for (const fs::path& path : {options_.pictures.mean_file, options_.pictures.labels_file}) {
    const bool is_new = !path.empty() && !earlier.means.contains(path) && !earlier.labels.contains(path);
    if (is_new) files_.held.try_emplace(path, path);  // For the provenance.
  }
}

Provenance ModelData::provenance() const {
  Provenance provenance = stored_provenance_ ? *stored_provenance_ : provenance_of(files_, options_);
  provenance.fused = provenance.fused || fusion_.has_value();
  return provenance;
}

void ModelData::require_unchanged_weights() const {
  if (is_stored()) require_unchanged(files_.held);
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
