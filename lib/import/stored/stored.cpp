#include "stored/stored.h"

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "caffe/layer_details.h"
#include "graph/ports.h"
#include "graph/uses.h"
#include "importer/boxes.h"
#include "importer/provenance.h"

namespace netc {
namespace {

constexpr std::string_view kUseCaffeFiles = "give the prototxt and caffemodel instead";

void choose_outputs(Graph& graph, const std::vector<std::string>& names) {
  std::map<std::string_view, const Port*> outputs;
  for (const Port& output : graph.outputs) outputs.emplace(output.name, &output);
  std::vector<Port> chosen;
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    const auto output = outputs.find(name);
    if (output == outputs.end()) {
      fail(ErrorKind::kModel, "{} names '{}', but a .netc file keeps only its outputs ({}); {}", Option::kOutputs, name,
           list_names(describe_outputs(graph)), kUseCaffeFiles);
    }
    if (seen.insert(name).second) chosen.push_back(*output->second);
  }
  graph.outputs = std::move(chosen);
  remove_unused(graph);
}

void set_input_shapes(Graph& graph, std::map<std::string, Shape> wanted) {
  const std::vector<InputInfo> inputs = describe_inputs(graph);
  std::vector<Shape> shapes = declared_shapes(inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (const auto given = wanted.extract(inputs[i].name)) shapes[i] = given.mapped();
  }
  if (!wanted.empty()) input_index(inputs, wanted.begin()->first);  // Throws.
  resize_inputs(graph, shapes);
}

// The file keeps only each layer's parameters.
void restore_details(SourceLayer& layer) {
  const auto parameters = caffe::Parameters::parse(layer.parameters, nullptr, /*allow_exceptions=*/false);
  if (parameters.is_object())
    layer.details = std::make_shared<LayerDetails>(caffe::read_layer_details(layer, parameters));
}

}  // namespace

Import StoredImporter::load(const ModelFiles& files, const ModelOptions& options, WeightsMode /*weights*/) const {
  Import model = with_options(load_netc(files.net, files.held), files.net, options);
  for (SourceLayer& layer : model.graph.layers) restore_details(layer);
  model.stays_as_stored = true;
  return model;
}

Import with_options(StoredModel model, const std::filesystem::path& path, const ModelOptions& options) {
  try {
    if (const std::vector<OptionUse> uses = caffe_options_in(options); !uses.empty()) {
      fail(ErrorKind::kModel, "{} applies only to Caffe's files, and this one is already converted; {}", uses.front(),
           kUseCaffeFiles);
    }
    if (!options.fuse && model.provenance.fused) {
      fail(ErrorKind::kModel, "{} cannot undo the fusion of a .netc file; {}", Option::kNoFuse, kUseCaffeFiles);
    }
    apply_box_options(model.graph, options);
    if (!options.outputs.empty()) choose_outputs(model.graph, options.outputs);
    if (!options.input_shapes.empty()) set_input_shapes(model.graph, options.input_shapes);
  } catch (const Error& error) {
    // A layer's line is one of the prototxt, and would mislead beside this file's name.
    throw Error(error.kind(), error.diagnostic(), {.file = path, .layer = error.location().layer});
  }
  for (std::string& word : spell_options(options)) model.provenance.options.push_back(std::move(word));
  Import result{std::move(model.graph), {}, std::move(model.provenance), std::move(model.pictures)};
  for (std::string& note : model.notes) result.notes.emplace_back(std::move(note));
  return result;
}

}  // namespace netc
