#include "netc/model.h"

#include "format/json.h"
#include "netc/caffe_source.h"
#include "netc/netc_source.h"
#include "netc/pictures/settings.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

std::vector<fs::file_time_type> last_changes(const Paths& paths) {
  std::vector<fs::file_time_type> times;
  std::error_code left_to_the_reader;
  for (const fs::path& path : paths) times.push_back(fs::last_write_time(path, left_to_the_reader));
  return times;
}

}  // namespace

Model::Model(ModelFiles files, ModelOptions options)
    : files_(std::move(files)), options_(std::move(options)), source_times_(last_changes(sources())) {}

Model Model::load(ModelFiles files, const ModelOptions& options) {
  if (!files.netc.empty()) return outline(std::move(files), options);
  const Paths rival_weights = find_weights(files, options);
  Model model(std::move(files), options);
  const auto import = [&] { model.adopt(import_with_weights(model.files_, model.options_, rival_weights)); };
  try {
    import();
  } catch (const Error&) {
    if (!add_fallback_shapes(model.files_, model.options_)) throw;
    import();
  }
  model.options_.fallback_shapes = nullptr;  // It may refer to its caller's variables.
  return model;
}

Model Model::outline(ModelFiles files, const ModelOptions& options) {
  Model model(std::move(files), options);
  if (model.files_.netc.empty()) {
    model.has_weights_ = false;
    model.adopt(import_outline(model.files_, options));
  } else {
    model.read_netc();  // Its weights are mapped, so they cost nothing to keep.
  }
  return model;
}

Model Model::reload(std::vector<std::string> outputs, bool fuse) const {
  ModelOptions options = options_;
  if (!outputs.empty()) options.outputs = std::move(outputs);
  options.fuse = fuse;
  options.on_note = [](const std::string&) {};
  return load(files_, options);
}

void Model::read_netc() {
  StoredModel stored = load_with_options(files_.netc, options_);
  graph_ = std::move(stored.graph);
  stored_provenance_ = std::move(stored.provenance);
  stored_pictures_ = std::move(stored.pictures);
}

void Model::adopt(caffe::Import imported) {
  for (const std::string& note : imported.notes) options_.on_note(note);
  graph_ = std::move(imported.graph);
  if (options_.fuse) fuse();
}

void Model::fuse() {
  if (fusion_ || (stored_provenance_ && stored_provenance_->fused)) return;
  fusion_ = within({files_.all().front()}, [&] { return netc::fuse(graph_); });
}

PictureSettings Model::picture_settings() const {
  return gather_picture_settings(graph_, files_, options_.pictures, stored_pictures_);
}

std::vector<std::string> Model::labels() const {
  const fs::path& file = options_.pictures.labels_file;
  return file.empty() ? stored_pictures_.labels : read_labels(file, outputs());
}

Provenance Model::provenance() const {
  Provenance provenance = stored_provenance_ ? *stored_provenance_ : provenance_of(files_, options_);
  provenance.fused = provenance.fused || fusion_.has_value();
  return provenance;
}

void Model::save(const fs::path& path) const {
  require_weights();
  refuse_to_overwrite(path, sources());
  const Provenance made_from = provenance();
  const PictureSettings pictures = picture_settings();
  // Settings that cannot work are refused now, and not at each run.
  if (options_.pictures.preprocesses()) preprocessor_for(*this, first_picture_input(inputs()));
  require_unchanged_sources();
  save_netc(path, graph_, made_from, pictures);
}

void Model::require_unchanged_sources() const {
  if (last_changes(sources()) != source_times_) {
    throw Error(ErrorKind::kFile, "the model's files changed while they were being converted; try again",
                {files_.all().front()});
  }
}

std::string Model::layers_json() const { return source_layers_json(graph_); }

std::string Model::operations_json() const { return nodes_json(graph_); }

Graph Model::release_graph() && {
  require_weights();
  return std::move(graph_);
}

void Model::require_weights() const {
  if (!has_weights_) fail(ErrorKind::kUsage, "an outline has no weights; use Model::load");
}

}  // namespace netc
