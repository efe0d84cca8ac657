#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "graph/graph.h"
#include "netc/options.h"

namespace netc::caffe {

// One of the two may be empty: a caffemodel alone also describes its net.
struct Files {
  std::filesystem::path prototxt;
  std::filesystem::path caffemodel;
  HeldFiles held;
};

enum class WeightsMode {
  kRequired,   // A layer that nothing gives weights to is an error.
  kRandom,     // Such a layer gets seeded values from its fillers.
  kShapeOnly,  // To describe the net: no values are read or made, and what bears only on values is no error.
};

struct Options {
  WeightsMode weights = WeightsMode::kRequired;
  std::vector<std::string> outputs;           // Blob names. Empty for the net's own outputs.
  std::map<std::string, Shape> input_shapes;  // By input name. They replace the declared ones.
  Phase phase = Phase::kTest;
  int level = 0;
  std::vector<std::string> stages;                   // Added to those of the file.
  std::map<std::string, std::string> layer_aliases;  // Their type name, ours.
  // A fork's .proto, whose fields then show in SourceLayer::parameters. With kShapeOnly, an unsupported layer is then
  // only a note, and the outputs that depend on it are left out.
  std::filesystem::path proto;
  LayerBlobs set_weights;
  CropMode crop = CropMode::kAsk;
  // Reads InnerProduct's weights in the order that folding would give them, which spares a copy of the largest blobs.
  // They then have no Value::origin.
  bool transpose_on_load = false;
  std::map<std::string, CustomLayerType> custom_layers;  // As ModelOptions has them.
};

struct Import {
  Graph graph;  // Unfused, without the nodes that no output needs, but with every layer of the phase.
  std::vector<std::string> notes;  // Sentences for the user.
};

// Throws an Error for the first problem.
Import import_model(const Files& files, const Options& options = {});

// In the net's order, even if it cannot be imported for want of their sizes. Throws if the files cannot be read.
std::vector<InputInfo> list_inputs(const Files& files, const Options& options = {});

// Those of the phase, whether or not they are supported. Throws if the files cannot be read.
std::vector<SourceLayer> list_layers(const Files& files, const Options& options = {});

// What the files and `set_weights` hold for each layer that has any, in their own shapes. Nothing is lowered.
LayerBlobs read_blobs(const Files& files, const Options& options = {});

struct Findings {
  std::vector<SourceLayer> layers;   // Those of the phase, as far as the file could be read.
  std::vector<Diagnostic> errors;    // In the file's order. import_model would stop at one of them.
  std::vector<Diagnostic> warnings;  // Odd, but accepted.
};

// Every problem at once. Weights are matched only if there is a caffemodel, whatever Options::weights says.
// Throws only if a file cannot be opened.
Findings check_model(const Files& files, const Options& options = {});

struct SupportedLayer {
  std::string_view type;
  std::string_view origin;  // "BVLC", or the fork whose rule it follows.
  std::string_view remark;  // May be empty.
};

// Sorted by type.
std::vector<SupportedLayer> supported_layers();

enum class FileKind { kPrototxt, kCaffemodel, kSolver, kLabelMap, kDnnMark, kOther };

// What the file seems to be, from its contents or, for DNNMark's, else its extension. Throws if it cannot be opened.
FileKind identify_file(const std::filesystem::path& path);
// Whether a DNNMark configuration has the prototxt's place.
bool is_dnnmark(const Files& files);
FileKind identify_contents(std::string_view bytes);

}  // namespace netc::caffe
