#include "netc/model_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace netc {
namespace {

void spell_picture_options(const PictureOptions& options, std::vector<std::string>& words) {
  const auto& [color, resize, mean, scale] = options.preprocessing;
  if (mean) words.push_back(fmt::format("--mean={}", fmt::join(mean->values(), ",")));
  if (!options.mean_file.empty()) words.push_back("--mean=" + options.mean_file.filename().native());
  if (!scale.empty()) words.push_back(fmt::format("--scale={}", fmt::join(scale, ",")));
  if (color) words.push_back(fmt::format("--color={}", spelling(*color)));
  if (resize) words.push_back(fmt::format("--resize={}", spelling(*resize)));
  if (!options.labels_file.empty()) words.push_back("--labels=" + options.labels_file.filename().native());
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

}  // namespace netc
