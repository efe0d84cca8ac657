#include "caffe/draft.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "caffe/import.h"
#include "caffe/layer_details.h"
#include "caffe/unknown_fields.h"

namespace netc::caffe {
namespace {

std::vector<SourceLayer> source_layers(const Net& net) {
  std::vector<SourceLayer> layers;
  for (const NetLayer& layer : net.layers) {
    const pb::LayerParameter& definition = layer.definition;
    SourceLayer& source = layers.emplace_back(SourceLayer{definition.name(),
                                                          definition.type(),
                                                          layer.line,
                                                          {definition.bottom().begin(), definition.bottom().end()},
                                                          {definition.top().begin(), definition.top().end()}});
    const Parameters parameters = layer.parameters ? *layer.parameters : parameters_json(definition);
    source.parameters = parameters.dump(-1, ' ', false, Parameters::error_handler_t::replace);
    source.details = std::make_shared<LayerDetails>(read_layer_details(source, parameters));
  }
  return layers;
}

}  // namespace

Net CaffeImporter::read_net(const ModelFiles& files, const std::optional<Caffemodel>& model,
                            const ModelOptions& options) const {
  for (const auto& [theirs, ours] : options.layer_aliases) {
    if (find_layer_type(ours) == nullptr) {
      fail(ErrorKind::kUsage, "{} maps '{}' to '{}', which is not supported; see 'netc layers'", Option::kLayerAlias,
           theirs, ours);
    }
  }
  Net net = files.net.empty() && model ? model->saved_net() : read_prototxt(files, options);
  keep_phase(net, options);
  return net;
}

Draft::Draft(const Net& source, const std::optional<Caffemodel>& model, const ModelOptions& options, bool wants_values)
    : net(source),
      graph{.name = net.header.name(), .layers = source_layers(net)},
      sources(net, model ? &*model : nullptr, options),
      surroundings{graph, options, weights},
      errors(net.errors),
      warnings(net.warnings) {
  if (!errors.empty()) return;
  for (const UnknownField& field : net.unknown_fields) {
    if (!net.is_binary && could_change_result(field, nullptr)) errors.push_back(unknown_field_error(field, net));
  }
  try {
    tasks = std::move(Lowering(net, surroundings, wants_values).tasks());
  } catch (const Error& error) {
    errors.push_back(error.within({net.file}));
  }
  for (Index i = 0; i < std::ssize(tasks); ++i) {
    if (!tasks[i].is_needed) continue;
    errors.insert(errors.end(), tasks[i].errors.begin(), tasks[i].errors.end());
    warnings.insert(warnings.end(), tasks[i].warnings.begin(), tasks[i].warnings.end());
    if (i < std::ssize(net.layers)) needed.push_back(i);
  }
  std::ranges::stable_sort(errors, {}, [](const Error& error) { return error.location().line; });
}

}  // namespace netc::caffe
