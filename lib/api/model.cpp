#include "netc/model.h"

#include "api/caffe_source.h"
#include "api/image_settings.h"
#include "api/shared_model.h"

namespace netc {
namespace {

// Calls `store` with all that a .netc file holds.
template <class Store>
auto with_contents(const Model& model, const Store& store) {
  const ModelData& data = internals(model);
  data.require_weights();
  const Provenance made_from = data.provenance();
  const PictureSettings& pictures = data.picture_settings();
  // Settings that cannot work are refused now, and not at each run.
  if (preprocesses(data.options().pictures)) preprocessor_for(model, first_picture_input(model.inputs()));
  data.require_unchanged_sources();
  return store(data.graph(), made_from, pictures);
}

}  // namespace

Model share(ModelData data) { return SharedModel{std::move(data)}.handle(); }

const ModelData& internals(const Model& model) { return SharedModel::of(model).data; }

Model Model::load(const std::filesystem::path& file, const ModelOptions& options) {
  return load_model(name_model(Paths{file}), options);
}

Model Model::load(const std::filesystem::path& prototxt, const std::filesystem::path& caffemodel,
                  const ModelOptions& options) {
  return caffemodel.empty() ? load(prototxt, options) : load_model(name_model(Paths{prototxt, caffemodel}), options);
}

Model Model::from_memory(std::string_view file, const ModelOptions& options) {
  return load_model(files_in_memory(file), options);
}

Model Model::from_memory(std::string_view prototxt, std::string_view caffemodel, const ModelOptions& options) {
  return load_model(files_in_memory(prototxt, caffemodel), options);
}

Model Model::reload(const ModelOptions& options) const { return share(shared_->data.reload(options)); }

const ModelOptions& Model::options() const { return shared_->data.options(); }

const std::vector<std::string>& Model::notes() const { return shared_->data.notes(); }

const std::vector<InputInfo>& Model::inputs() const { return shared_->inputs; }

const std::vector<OutputInfo>& Model::outputs() const { return shared_->outputs; }

const std::vector<SourceLayer>& Model::layers() const { return shared_->data.layers(); }

std::vector<std::string> Model::labels() const { return shared_->data.labels(); }

LayerBlobs Model::blobs() const { return read_blobs(shared_->data.files(), options()); }

void Model::save(const std::filesystem::path& path) const {
  refuse_to_overwrite(path, shared_->data.sources());
  with_contents(*this, [&](const auto&... contents) { save_netc(path, contents...); });
}

std::string Model::to_memory() const { return with_contents(*this, netc_bytes); }

}  // namespace netc
