#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "caffe/import.h"
#include "data/preprocessing.h"
#include "netc/model_files.h"
#include "netc/ports.h"

namespace netc {

using caffe::CropMode;
using caffe::Phase;

// What is set here replaces what a .netc file stores, and what the prototxt's transform_param says.
struct PictureOptions {
  Preprocessing preprocessing;
  std::filesystem::path mean_file;  // A .binaryproto or .npy file, in place of preprocessing.mean.
  std::filesystem::path labels_file;

  bool preprocesses() const { return !preprocessing.empty() || !mean_file.empty(); }
};

struct ModelOptions {
  // These also apply to a .netc file, as far as it can honour them.
  std::vector<std::string> outputs;           // Blob names. Empty for the net's own outputs.
  std::map<std::string, Shape> input_shapes;  // By input name. They replace the declared ones.
  bool fuse = true;
  PictureOptions pictures;

  // These apply only to Caffe's files, and are refused for a .netc file.
  bool random_weights = false;  // Seeded values from the fillers, for layers that have no others.
  std::optional<Phase> phase;
  std::optional<int> level;
  std::vector<std::string> stages;
  std::map<std::string, std::string> layer_aliases;  // Their type name, ours.
  std::filesystem::path proto;                       // A fork's own schema.
  std::map<std::string, Paths> set_weights;          // By layer name, a .npy file for each of its blobs.
  std::optional<CropMode> crop;

  // A prototxt that comes alone takes its caffemodel from these if there is just one. Default: candidate_weights.
  std::optional<Paths> weight_candidates;

  // Asked for sizes, by input name, if Caffe's files do not load at the declared ones. `input_shapes` come first.
  std::function<std::map<std::string, Shape>(const std::vector<InputInfo>&)> fallback_shapes;

  // Hears each remark for the user, such as which caffemodel was taken.
  std::function<void(const std::string&)> on_note = [](const std::string&) {};
};

// The options of the second group above that are set, as a user would type them, with files by their names alone.
std::vector<std::string> spell_caffe_options(const ModelOptions& options);

// The same for all that shape a converted model, apart from fusion.
std::vector<std::string> spell_options(const ModelOptions& options);

// Every file that the model is made from: its own, and those that the options name.
Paths source_paths(const ModelFiles& files, const ModelOptions& options);

}  // namespace netc
