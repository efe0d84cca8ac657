#include "netc/model.h"

#include "api/image_settings.h"
#include "api/model_data.h"
#include "builder/graph_importer.h"
#include "netc/net_builder.h"

namespace netc {
namespace {

StoredModel checked_contents(const Model& model) {
  const ModelData& data = internals(model);
  data.require_weights();
  StoredModel contents = data.contents();
  // Settings that cannot work are refused now, and not at each run.
  if (preprocesses(data.options().pictures)) preprocessor_for(model, first_picture_input(model.inputs()));
  data.require_unchanged_sources();
  return contents;
}

}  // namespace

Model share(ModelData data) {
  data.engines_ = std::make_shared<ModelData::Engines>();
  return Model(std::make_shared<const ModelData>(std::move(data)));
}

const ModelData& internals(const Model& model) { return *model.data_; }

Model NetBuilder::build(const ModelOptions& options) const {
  return share(ModelData::from_graph(finish(*net_, options.outputs), options));
}

Model Model::load(const std::filesystem::path& file, const ModelOptions& options) {
  return load_model(name_model(file), options);
}

Model Model::load(const std::filesystem::path& prototxt, const std::filesystem::path& caffemodel,
                  const ModelOptions& options) {
  return caffemodel.empty() ? load(prototxt, options) : load_model(name_model(prototxt, caffemodel), options);
}

Model Model::from_memory(std::string_view file, const ModelOptions& options) {
  return load_model(files_in_memory(file), options);
}

Model Model::from_memory(std::string_view prototxt, std::string_view caffemodel, const ModelOptions& options) {
  return load_model(files_in_memory(prototxt, caffemodel), options);
}

Model Model::reload(const ModelOptions& options) const { return share(data_->reload(options)); }

const ModelOptions& Model::options() const { return data_->options(); }

const std::vector<std::string>& Model::notes() const { return data_->notes(); }

const std::vector<InputInfo>& Model::inputs() const { return data_->inputs(); }

const std::vector<OutputInfo>& Model::outputs() const { return data_->outputs(); }

const std::vector<SourceLayer>& Model::layers() const { return data_->layers(); }

std::vector<std::string> Model::labels() const { return data_->labels(); }

LayerBlobs Model::blobs() const { return data_->files().importer->blobs(data_->files(), options()); }

void Model::save(const std::filesystem::path& path) const {
  refuse_to_overwrite(path, data_->sources());
  save_netc(path, checked_contents(*this));
}

std::string Model::to_memory() const { return netc_bytes(checked_contents(*this)); }

}  // namespace netc
