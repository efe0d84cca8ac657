#include "importer/provenance.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/bytes.h"
#include "base/hash.h"
#include "netc/version.h"

namespace netc {
namespace {

void spell_picture_options(const PictureOptions& options, std::vector<std::string>& words) {
  const auto& [color, resize, mean, mean_file, scale, labels_file] = options;
  if (!mean.empty()) words.push_back(fmt::format("--mean={}", fmt::join(mean, ",")));
  if (!mean_file.empty()) words.push_back("--mean=" + mean_file.filename().native());
  if (!scale.empty()) words.push_back(fmt::format("--scale={}", fmt::join(scale, ",")));
  if (color) words.push_back(fmt::format("--color={}", spelling(*color)));
  if (resize) words.push_back(fmt::format("--resize={}", spelling(*resize)));
  if (!labels_file.empty()) words.push_back("--labels=" + labels_file.filename().native());
}

}  // namespace

std::vector<std::string> spell_caffe_options(const ModelOptions& options) {
  std::vector<std::string> words;
  if (options.random_weights) words.emplace_back("--random-weights");
  if (options.phase) words.emplace_back(options.phase == Phase::kTrain ? "--phase=train" : "--phase=test");
  if (options.level) words.push_back(fmt::format("--level={}", *options.level));
  for (const std::string& stage : options.stages) words.push_back("--stage=" + stage);
  for (const auto& [theirs, ours] : options.layer_aliases) {
    words.push_back(fmt::format("--layer-alias={}={}", theirs, ours));
  }
  if (!options.proto.empty()) words.push_back("--proto=" + options.proto.filename().native());
  for (const auto& [layer, paths] : options.set_weights) {
    std::vector<std::string> names;
    for (const auto& path : paths) names.push_back(path.filename());
    words.push_back(fmt::format("--set-weights={}={}", layer, fmt::join(names, ",")));
  }
  for (const auto& [layer, blobs] : options.blobs) {
    std::vector<std::string_view> parts;
    for (const Tensor& blob : blobs) parts.push_back(bytes_of(blob.values()));
    words.push_back(fmt::format("--set-weights={}=<{:016x}>", layer, hash_bytes(parts)));
  }
  if (options.crop == CropMode::kAligned) words.emplace_back("--crop=aligned");
  if (options.crop == CropMode::kCorner) words.emplace_back("--crop=corner");
  return words;
}

std::vector<std::string> spell_options(const ModelOptions& options) {
  std::vector<std::string> words = spell_caffe_options(options);
  for (const std::string& blob : options.outputs) words.push_back("--output-blob=" + blob);
  for (const auto& [input, shape] : options.input_shapes) {
    words.push_back(fmt::format("--input-shape={}={}", input, fmt::join(shape, ",")));
  }
  spell_picture_options(options.pictures, words);
  return words;
}

Paths source_paths(const ModelFiles& files, const ModelOptions& options) {
  Paths paths = files.all();
  for (const auto& path : {options.proto, options.pictures.mean_file, options.pictures.labels_file}) {
    if (!path.empty()) paths.push_back(path);
  }
  for (const auto& [layer, blobs] : options.set_weights) paths.insert(paths.end(), blobs.begin(), blobs.end());
  return paths;
}

Provenance provenance_of(const ModelFiles& files, const ModelOptions& options) {
  Provenance provenance{
      .producer = fmt::format("netc {}", version()), .options = spell_options(options), .fused = options.fuse};
  for (const auto& path : source_paths(files, options)) provenance.sources.push_back(describe_source(path, files.held));
  return provenance;
}

}  // namespace netc
