#include "api/loading.h"

#include <map>
#include <utility>
#include <vector>

#include "graph/layer_details.h"

namespace netc {
namespace {

using InputShapes = std::map<std::string, Shape>;

// Gives each input that declares no size the height and width to which its data layer crops or resizes. Only the data
// set knows the channels, so unless the layer or `shapes` tells, it has `channels`.
InputShapes with_data_layer_sizes(InputShapes shapes, const Survey& net, Index channels) {
  for (const InputInfo& input : net.inputs) {
    if (!input.needed || element_count(input.shape) > 0) continue;
    const ImageTransform stated = transform_of(net.layers, input.name);
    const Index height = stated.crops() ? stated.crop_height : stated.new_height;
    const Index width = stated.crops() ? stated.crop_width : stated.new_width;
    if (width < 1 || height < 1) continue;
    Shape& shape = shapes.try_emplace(input.name, Shape{1, channels, 0, 0}).first->second;
    if (shape.size() == 4) shape = {shape[0], stated.channels > 0 ? stated.channels : shape[1], height, width};
  }
  return shapes;
}

// What to try as `input_shapes` if the declared sizes fail: in colour, and then in grey if that differs.
std::vector<InputShapes> fallbacks(const ModelFiles& files, const ModelOptions& options, const LoadHints& hints) {
  const Survey net = importer_of(files)->survey(files, options);
  if (net.inputs.empty()) return {};
  const InputShapes hinted = hints.fallback_shapes ? hints.fallback_shapes(net.inputs) : options.input_shapes;
  std::vector<InputShapes> choices;
  for (const Index channels : {3, 1}) {
    const InputShapes found = with_data_layer_sizes(hinted, net, channels);
    InputShapes shapes = options.input_shapes;
    bool changes = false;
    for (const InputInfo& input : net.inputs) {
      if (const auto given = found.find(input.name); given != found.end())
        changes |= shapes.insert(*given).second && given->second != input.shape;
    }
    if (changes && (choices.empty() || choices.back() != shapes)) choices.push_back(std::move(shapes));
  }
  return choices;
}

Import import_with_weights(const ModelFiles& files, const ModelOptions& options, std::string_view doubt) {
  try {
    return import_model(files, options);
  } catch (const Error&) {
    if (doubt.empty() || options.random_weights) throw;
    import_model(files, options, WeightsMode::kShapeOnly);  // Throws if something other than the weights is wrong.
    throw Error(ErrorKind::kFile,
                diagnose("{}; name its {} after the {}, or use {}", doubt, format_of(files).weights_noun,
                         format_of(files).net_noun(), Option::kRandomWeights),
                {files.net});
  }
}

}  // namespace

std::string find_weights(ModelFiles& files, const ModelOptions& options, const LoadHints& hints) {
  if (!files.weights.empty() || files.in_memory || format_of(files).weights_extension.empty()) return {};
  const Pairing pairing =
      hints.pairing ? *hints.pairing : FolderWeights(files.net.parent_path(), format_of(files)).pair(files.net);
  if (pairing.weights.empty()) return pairing.doubt;
  files.weights = pairing.weights;
  options.on_note("taking the weights from " + files.weights.native());
  return {};
}

Import import_at_any_size(const ModelFiles& files, ModelOptions& options, const LoadHints& hints,
                          std::string_view doubt) {
  std::vector<InputShapes> choices;
  try {
    return import_with_weights(files, options, doubt);
  } catch (const Error&) {
    for (const auto& [path, file] : files.held) file.require_unchanged();
    choices = fallbacks(files, options, hints);
    if (choices.empty()) throw;
  }
  std::vector<Error> errors;
  for (InputShapes& shapes : choices) {
    options.input_shapes = std::move(shapes);
    try {
      return import_with_weights(files, options, doubt);
    } catch (const Error& error) {
      errors.push_back(error);
    }
  }
  throw Error(errors.front());  // Most nets take colour, so that error is the likelier one to help.
}

bool add_data_layer_sizes(const ModelFiles& files, ModelOptions& options) {
  std::vector<InputShapes> choices;
  try {
    choices = fallbacks(files, options, {});
  } catch (const Error&) {  // The caller has met that problem already.
  }
  for (const InputShapes& shapes : choices) {
    options.input_shapes = shapes;
    if (importer_of(files)->check(files, options).errors.empty()) return true;
  }
  if (!choices.empty()) options.input_shapes = choices.front();
  return !choices.empty();
}

Findings check(ModelFiles files, const ModelOptions& options) {
  files.importer = importer_of(files);
  const std::string doubt = find_weights(files, options);
  if (files.weights.empty() && !files.importer->format.weights_extension.empty())
    options.on_note(
        (doubt.empty() ? fmt::format("no {} was named or found", files.importer->format.weights_noun) : doubt) +
        ", so the weights are not checked");
  Findings findings = files.importer->check(files, options);
  if (ModelOptions sized = options; !findings.errors.empty() && add_data_layer_sizes(files, sized))
    findings = files.importer->check(files, sized);
  return findings;
}

Index memory_to_convert(const ModelFiles& files, const ModelOptions& options) {
  Index bytes = 0;
  if (options.random_weights) {
    for (const Value& value : import_model(files, options, WeightsMode::kShapeOnly).graph.values) {
      if (value.constant) bytes += value.constant->size() * Index{sizeof(float)};
    }
  } else {
    for (const auto& path : source_paths(files, options)) bytes += std::ssize(FileBytes::in_place(path).bytes());
  }
  return 2 * bytes;  // Fusing makes new weights while the old ones are still held.
}

}  // namespace netc
