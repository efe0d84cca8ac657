#include "api/caffe_source.h"

#include "base/available_memory.h"
#include "base/file.h"
#include "data/npy.h"
#include "netc/version.h"

namespace netc {

using caffe::WeightsMode;

std::string find_weights(ModelFiles& files, const ModelOptions& options, const LoadHints& hints) {
  if (!files.caffemodel.empty() || files.in_memory || is_dnnmark(files)) return {};
  const Pairing pairing =
      hints.pairing ? *hints.pairing : FolderWeights(files.prototxt.parent_path()).pair(files.prototxt);
  if (pairing.caffemodel.empty()) return pairing.doubt;
  files.caffemodel = pairing.caffemodel;
  options.on_note("taking the weights from " + files.caffemodel.native());
  return {};
}

WeightsMode weights_mode(const ModelOptions& options) {
  return options.random_weights ? WeightsMode::kRandom : WeightsMode::kRequired;
}

caffe::Files importer_files(const ModelFiles& files) { return {files.prototxt, files.caffemodel, files.held}; }

caffe::Options importer_options(const ModelOptions& options, WeightsMode weights) {
  caffe::Options result{.weights = weights,
                        .outputs = options.outputs,
                        .input_shapes = options.input_shapes,
                        .phase = options.phase.value_or(Phase::kTest),
                        .level = options.level.value_or(0),
                        .stages = options.stages,
                        .layer_aliases = options.layer_aliases,
                        .proto = options.proto,
                        .crop = options.crop.value_or(CropMode::kAsk),
                        .transpose_on_load = options.fuse,
                        .custom_layers = options.custom_layers};
  for (const auto& [layer, paths] : options.set_weights) {
    for (const auto& path : paths) result.set_weights[layer].push_back(read_npy(path));
  }
  for (const auto& [layer, blobs] : options.blobs) result.set_weights[layer] = blobs;
  return result;
}

LayerBlobs read_blobs(const ModelFiles& files, const ModelOptions& options) {
  if (files.prototxt.empty() && files.caffemodel.empty()) {
    throw Error(ErrorKind::kUsage, "only Caffe's files keep each layer's blobs; load the prototxt and caffemodel",
                {files.netc});
  }
  return caffe::read_blobs(importer_files(files), importer_options(options, WeightsMode::kRequired));
}

caffe::Import import_outline(const ModelFiles& files, const ModelOptions& options) {
  return caffe::import_model(importer_files(files), importer_options(options, WeightsMode::kShapeOnly));
}

bool add_fallback_shapes(const ModelFiles& files, ModelOptions& options, const LoadHints& hints) {
  if (!hints.fallback_shapes) return false;
  const std::vector<InputInfo> inputs =
      caffe::list_inputs(importer_files(files), importer_options(options, WeightsMode::kShapeOnly));
  if (inputs.empty()) return false;
  bool changes = false;
  const std::map<std::string, Shape> shapes = hints.fallback_shapes(inputs);
  for (const InputInfo& input : inputs) {
    if (const auto given = shapes.find(input.name); given != shapes.end())
      changes |= options.input_shapes.insert(*given).second && given->second != input.shape;
  }
  return changes;
}

Index memory_to_convert(const ModelFiles& files, const ModelOptions& options) {
  Index bytes = 0;
  if (options.random_weights) {
    for (const Value& value : import_outline(files, options).graph.values) {
      if (value.constant) bytes += value.constant->size() * Index{sizeof(float)};
    }
  } else {
    for (const auto& path : source_paths(files, options)) bytes += std::ssize(FileBytes::in_place(path).bytes());
  }
  return 2 * bytes;  // Fusing makes new weights while the old ones are still held.
}

caffe::Import import_with_weights(const ModelFiles& files, const ModelOptions& options, std::string_view doubt) {
  const caffe::Options wanted = importer_options(options, weights_mode(options));
  try {
    return caffe::import_model(importer_files(files), wanted);
  } catch (const Error&) {
    if (doubt.empty() || options.random_weights) throw;
    import_outline(files, options);  // Throws if something other than the weights is wrong.
    throw Error(ErrorKind::kFile,
                diagnose("{}; name its caffemodel after the prototxt, or use {}", doubt, Option::kRandomWeights),
                {files.prototxt});
  }
}

Provenance provenance_of(const ModelFiles& files, const ModelOptions& options) {
  Provenance provenance{
      .producer = fmt::format("netc {}", version()), .options = spell_options(options), .fused = options.fuse};
  for (const auto& path : source_paths(files, options)) provenance.sources.push_back(describe_source(path, files.held));
  return provenance;
}

}  // namespace netc
