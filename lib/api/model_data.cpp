#include "api/model_data.h"

#include <algorithm>
#include <utility>

#include "api/caffe_source.h"
#include "api/image_settings.h"
#include "api/netc_source.h"
#include "format/json.h"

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

// If the declared sizes fail, tries those of the hints and the data layers, in colour and then in grey.
caffe::Import import_at_any_size(const ModelFiles& files, ModelOptions& options, const LoadHints& hints,
                                 const std::string& doubt) {
  const std::map<std::string, Shape> given = options.input_shapes;
  const auto resize = [&](Index channels) {
    const std::map<std::string, Shape> tried = std::exchange(options.input_shapes, given);
    const auto shapes = [&](const std::vector<InputInfo>& inputs) {
      const caffe::Options reading = importer_options(options, caffe::WeightsMode::kShapeOnly);
      return with_data_layer_sizes(hints.fallback_shapes ? hints.fallback_shapes(inputs) : given, inputs,
                                   caffe::list_layers(importer_files(files), reading), channels);
    };
    return add_fallback_shapes(files, options, {.fallback_shapes = shapes}) && options.input_shapes != tried;
  };
  try {
    return import_with_weights(files, options, doubt);
  } catch (const Error&) {
    require_unchanged(files.held);
    if (!resize(3)) throw;
  }
  try {
    return import_with_weights(files, options, doubt);
  } catch (const Error&) {
    try {
      if (resize(1)) return import_with_weights(files, options, doubt);
    } catch (const Error&) {  // Most nets take colour, so that error is the likelier one to help.
    }
    throw;
  }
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
    return outline(std::move(files), options, hints.picture_files);
  }
  const std::string doubt = find_weights(files, options, hints);
  ModelData model(std::move(files), options);
  model.adopt(import_at_any_size(model.files_, model.options_, hints, doubt), options);
  require_unchanged(model.files_.held);
  model.read_picture_files(hints.picture_files);
  return model;
}

ModelData ModelData::outline(ModelFiles files, const ModelOptions& options, const PictureFiles& earlier) {
  ModelData model(std::move(files), options);
  if (model.files_.netc.empty()) {
    model.has_weights_ = false;
    model.adopt(import_outline(model.files_, model.options_), options);
  } else {
    model.adopt(load_netc(model.files_.netc, model.files_.held));  // Mapped weights cost nothing to keep.
  }
  model.read_picture_files(earlier);
  return model;
}

ModelData ModelData::from_graph(Graph graph, const ModelOptions& options, const PictureFiles& earlier) {
  verify(graph);
  ModelData model({}, options);
  model.built_ = std::make_shared<const Graph>(graph);
  model.adopt({std::move(graph), provenance_of({}, {.fuse = false})});
  model.read_picture_files(earlier);
  if (options.fuse) model.fuse();
  return model;
}

ModelData ModelData::reload(const ModelOptions& options) const {
  return built_ ? from_graph(*built_, options, picture_files_)
                : load(files_, options, {.pairing = Pairing(), .picture_files = picture_files_});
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
  pictures_ = std::move(stored.pictures);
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

void ModelData::read_picture_files(const PictureFiles& earlier) {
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
