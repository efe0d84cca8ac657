#include "api/image_settings.h"

#include <algorithm>

#include "api/summary.h"
#include "graph/layer_details.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

// The path is mostly one of the author's machine, and the file has come along with the prototxt.
std::optional<Tensor> find_named_mean(const Graph& graph, const ModelFiles& files, ImageFiles& known) {
  if (format_of(files).is_converted || graph.inputs.empty()) return std::nullopt;
  const fs::path folder = files.main().parent_path();
  try {
    const std::string& input = graph.inputs[first_picture_input(describe_inputs(graph))].name;
    const fs::path named = transform_of(graph.layers, input).mean_file;
    if (known.means.contains(named)) return known.means[named];
    for (const fs::path& path : {folder / named, folder / named.filename(), named}) {
      if (std::error_code absent; fs::is_regular_file(path, absent)) return known.means[named] = read_mean_file(path);
    }
  } catch (const Error&) {
    return std::nullopt;  // Tensors need no mean, and a picture will be refused for want of it.
  }
  return std::nullopt;
}

// Whether the model's mean is the file that the first picture input's data layer names, and this one's does not.
bool has_mean_of_another_input(const Model& model, const ImageTransform& own) {
  const std::string& first = model.inputs()[first_picture_input(model.inputs())].name;
  const std::string named = transform_of(model.layers(), first).mean_file;
  if (named.empty() || named == own.mean_file) return false;
  const ModelData& data = internals(model);
  const std::vector<std::string> options = data.is_stored() ? data.provenance().options : spell_options(data.options());
  return std::ranges::none_of(options, [](const std::string& option) { return option.starts_with("--mean="); });
}

void add_defaults(const ImageTransform& defaults, Preprocessing& settings) {
  require(!defaults.is_malformed, "its transform_param is not in Caffe's form");
  if (!settings.mean && !defaults.mean_file.empty()) {
    fail(ErrorKind::kInput,
         "the net subtracts the mean in {}, which is missing or unreadable; give the file or its values with {}",
         defaults.mean_file, Option::kMean);
  }
  if (!settings.mean && !defaults.mean_values.empty()) {
    settings.mean = as_mean(Tensor({std::ssize(defaults.mean_values)}, defaults.mean_values));
  }
  if (settings.scale.empty()) settings.scale = {defaults.scale};
  if (!settings.resize && defaults.crops()) settings.resize = ResizeMode::kCrop;
}

// A mean file has the size of the pictures that the net was trained on, before they were cropped.
std::optional<Size> size_before_crop(const ImageTransform& defaults, const std::optional<Tensor>& mean) {
  if (defaults.new_width > 0 && defaults.new_height > 0) return Size{defaults.new_width, defaults.new_height};
  if (mean) return Size{mean->shape()[3], mean->shape()[2]};
  return std::nullopt;
}

// Throws unless one of the outputs has so many classes.
std::vector<std::string> read_labels(const fs::path& path, const std::vector<OutputInfo>& outputs) {
  std::vector<std::string> labels = read_label_file(path);
  std::vector<std::string> counts;
  for (const OutputInfo& output : outputs) {
    if (labels_fit(output, labels)) return labels;
    counts.push_back(fmt::format("'{}' has {}", output.name, output.classes));
  }
  throw Error(ErrorKind::kInput,
              diagnose("it names {} classes, but the output {}; give one name a line, in the order of the classes",
                       labels.size(), fmt::join(counts, ", and ")),
              {path});
}

}  // namespace

ImageSettings gather_picture_settings(const Graph& graph, const ModelFiles& files, const PictureOptions& options,
                                      ImageSettings stored, ImageFiles* earlier) {
  ImageFiles none;
  ImageFiles& known = earlier != nullptr ? *earlier : none;
  Preprocessing& result = stored.preprocessing;
  if (options.color) result.color = options.color;
  if (options.resize) result.resize = options.resize;
  if (!options.scale.empty()) result.scale = options.scale;
  if (!options.mean.empty()) result.mean = as_mean(Tensor({std::ssize(options.mean)}, options.mean));
  if (const fs::path& path = options.mean_file; !path.empty()) {
    if (!known.means.contains(path)) known.means[path] = read_mean_file(path);
    result.mean = known.means[path];
  }
  if (!result.mean) result.mean = find_named_mean(graph, files, known);
  if (const fs::path& path = options.labels_file; !path.empty()) {
    if (!known.labels.contains(path)) known.labels[path] = read_labels(path, describe_outputs(graph));
    stored.labels = known.labels[path];
  }
  return stored;
}

Preprocessor preprocessor_for(const Model& model, std::size_t input) {
  const InputInfo port = model.inputs()[input];
  Preprocessing settings = internals(model).picture_settings().preprocessing;
  const ImageTransform defaults = transform_of(model.layers(), port.name);
  if (has_mean_of_another_input(model, defaults)) settings.mean.reset();
  try {
    const bool resizes_as_trained = !settings.resize;
    add_defaults(defaults, settings);
    if (!resizes_as_trained) return {settings, port.shape};
    return {settings, port.shape, size_before_crop(defaults, settings.mean), defaults.reads_image_files};
  } catch (const Error& error) {
    fail(error.kind(), "the input '{}' cannot take an image: {}; {}", port.name, error.diagnostic().cause,
         error.diagnostic().remedy);
  }
}

Tensor tensor_for(const Preprocessor& preprocessor, const Picture& picture) {
  Tensor tensor = Tensor::uninitialized(preprocessor.shape_for(picture.size));
  preprocessor.write(picture, tensor.writable());
  return tensor;
}

std::size_t first_picture_input(const std::vector<InputInfo>& inputs) {
  if (inputs.empty()) fail(ErrorKind::kInput, "the net has no input, so it cannot take an image");
  auto found =
      std::ranges::find_if(inputs, [](const InputInfo& input) { return input.needed && input.shape.size() >= 4; });
  if (found == inputs.end()) found = std::ranges::find(inputs, true, &InputInfo::needed);
  return found == inputs.end() ? 0 : found - inputs.begin();
}

std::size_t only_picture_input(const std::vector<InputInfo>& inputs) {
  const std::size_t index = first_picture_input(inputs);
  for (const InputInfo& other : inputs) {
    if (!other.needed || &other == &inputs[index]) continue;
    fail(ErrorKind::kInput, "the net needs the input '{}' besides the images; choose outputs that do not, with {}",
         other.name, Option::kOutputs);
  }
  return index;
}

void require_stills(const Preprocessor& preprocessor) {
  if (preprocessor.frames() == 1) return;
  fail(ErrorKind::kInput, "the net takes clips of {} frames, not images; give it a video with {}",
       preprocessor.frames(), Option::kVideo);
}

std::vector<Tensor> inputs_with(const std::vector<InputInfo>& inputs, const Tensor& tensor) {
  return map_each(inputs,
                  [&](const InputInfo& input) { return input.needed ? tensor : Tensor::shape_only(input.shape); });
}

}  // namespace netc
