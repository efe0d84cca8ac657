#include "importer/provenance.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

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

std::vector<OptionUse> caffe_options_in(const ModelOptions& options) {
  std::vector<OptionUse> uses;
  if (options.random_weights) uses.push_back({Option::kRandomWeights});
  if (options.phase) uses.push_back({Option::kPhase, options.phase == Phase::kTrain ? "train" : "test"});
  if (options.level) uses.push_back({Option::kLevel, std::to_string(*options.level)});
  for (const std::string& stage : options.stages) uses.push_back({Option::kStage, stage});
  for (const auto& [theirs, ours] : options.layer_aliases)
    uses.push_back({Option::kLayerAlias, fmt::format("{}={}", theirs, ours)});
  if (!options.proto.empty()) uses.push_back({Option::kProto, options.proto.filename()});
  for (const auto& [layer, paths] : options.set_weights) {
    std::vector<std::string> names;
    for (const auto& path : paths) names.push_back(path.filename());
    uses.push_back({Option::kSetWeights, fmt::format("{}={}", layer, fmt::join(names, ","))});
  }
  for (const auto& [layer, blobs] : options.blobs) {
    std::vector<std::string_view> parts;
    for (const Tensor& blob : blobs) parts.push_back(bytes_of(blob.values()));
    uses.push_back({Option::kSetWeights, fmt::format("{}=<{:016x}>", layer, hash_bytes(parts))});
  }
  if (options.crop == CropMode::kAligned) uses.push_back({Option::kCrop, "aligned"});
  if (options.crop == CropMode::kCorner) uses.push_back({Option::kCrop, "corner"});
  return uses;
}

std::vector<std::string> spell_options(const ModelOptions& options) {
  std::vector<std::string> words;
  for (const OptionUse& use : caffe_options_in(options)) words.push_back(as_flag(use));
  for (const std::string& blob : options.outputs) words.push_back("--output-blob=" + blob);
  for (const auto& [input, shape] : options.input_shapes) {
    words.push_back(fmt::format("--input-shape={}={}", input, fmt::join(shape, ",")));
  }
  spell_picture_options(options.pictures, words);
  if (options.boxes) words.push_back(fmt::format("--boxes={}", spelling(*options.boxes)));
  if (options.overlap) words.push_back(fmt::format("--overlap={}", *options.overlap));
  return words;
}

Paths source_paths(const ModelFiles& files, const ModelOptions& options) {
  Paths paths = files.all();
  if (files.importer) std::ranges::copy(files.importer->named_files(files), std::back_inserter(paths));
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
