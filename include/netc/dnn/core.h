#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "netc/api.h"

// OpenCV's names and rules for a net, without its types. netc/dnn.h and Python's netc.dnn are made of this, and
// programs use those. It is C++11. What it throws is a netc::Error, and so a std::runtime_error.
namespace netc {

struct ModelFiles;

namespace dnn_core {

using Shape = std::vector<std::int64_t>;

// In row-major order.
struct Array {
  Shape shape;
  std::shared_ptr<const float> values;
};

struct LayerName {
  std::string name;
  std::string type;
  std::vector<std::string> tops;
};

struct LayerSizes {
  std::vector<Shape> bottoms;
  std::vector<Shape> tops;
  std::int64_t flops;
};

struct Settings {
  int target = 0;  // OpenCV's number for it.
  bool fuse = true;
  bool winograd = true;
  bool heads_suppress = true;  // A DetectionModel does that itself.
  int threads = 0;
};

class Program;

struct Run {
  std::vector<Array> outputs;
  std::vector<std::string> notes;  // For the user, from compiling.
  std::int64_t nanoseconds = 0;
  std::shared_ptr<const Program> program;
};

// It is compiled when it first runs, since only then are its outputs, sizes and weights known. Copies are the same net,
// and any number of threads may use it. Inputs go by their position. One that is not given has no values, or no axes.
class NETC_API Net {
 public:
  // `weights` may be empty.
  static Net from_files(const std::string& net, const std::string& weights);
  static Net from_memory(const char* net, std::size_t net_bytes, const char* weights, std::size_t weights_bytes);
  // Messages name the `registrar`, with which the caller registers a custom layer.
  Net(const ModelFiles& files, const char* registrar);

  // By their ids. Layer 0 has the inputs as its tops.
  const std::vector<LayerName>& layers() const;
  // As the files declare them.
  const std::vector<Shape>& input_shapes() const;
  // Or -1.
  int id_of(const std::string& layer) const;
  // The ids of the layers that no other reads.
  const std::vector<int>& unconnected() const;
  std::size_t count_tops(const std::string& name) const;

  // Copies.
  std::vector<Array> blobs(int layer) const;
  // Takes copies. Those that the layer has already change nothing.
  void assign(int layer, const std::vector<Array>& blobs);

  // A name is a layer's, or else a blob's, or empty for the last layer. Gives the first top of each, or all.
  Run forward(const std::vector<std::string>& names, bool all_tops, const std::vector<Array>& inputs,
              const Settings& settings) const;
  // Each layer's part of the run's time, from layer 1 on. `inputs` are those of the run.
  std::vector<double> layer_times(const Run& run, const std::vector<Array>& inputs) const;

  // These need no weights.
  std::vector<LayerSizes> sizes(const std::vector<Shape>& inputs) const;
  std::string dot(const std::vector<Shape>& inputs) const;

 private:
  class State;

  std::shared_ptr<State> state_;
};

struct LayerRecipe {
  std::string name;
  std::string type;
  std::int64_t tops;
  std::map<std::string, std::vector<std::string>> fields;  // Of all its parameter blocks, by their own names alone.
  std::vector<Array> blobs;
};

// One caller has them at a time, and `forward` gets the shapes that `shapes` got last. It writes into the tops.
struct LayerCalls {
  std::function<std::vector<Shape>(const std::vector<Shape>& bottoms)> shapes;
  std::function<void(const std::vector<Array>& bottoms, const std::vector<Array>& tops)> forward;
};

using LayerMaker = std::function<LayerCalls(const LayerRecipe&)>;

// For the Caffe nets that are compiled from now on. It replaces a built-in type too.
NETC_API void register_layer(const std::string& type, const LayerMaker& make);
// Undoes the last registration of the type.
NETC_API void unregister_layer(const std::string& type);

// What readNet's first two arguments are, by their extensions.
enum class Arguments { kAnotherFrameworks, kWeightsAndNet, kNetAndWeights };
NETC_API Arguments tell_arguments(const std::string& model, const std::string& config, const std::string& framework);

struct Box {
  double left, top, width, height;
};

struct Suppression {
  float least_score, most_overlap, eta;
  int top_k;
};

// NMSBoxes: the positions of the boxes to keep, best first.
NETC_API std::vector<int> suppress(const std::vector<Box>& boxes, const std::vector<float>& scores, Suppression rule);

struct Found {
  int label;
  float score;
  Box box;  // In whole pixels.
};

struct Search {
  std::string last_layer;  // Its type.
  int width, height;       // Of the image.
  float least_score, most_overlap;
  bool across_classes;
};

// DetectionModel::detect, from the net's outputs.
NETC_API std::vector<Found> find_boxes(const std::vector<Array>& outputs, const Search& search);

}  // namespace dnn_core
}  // namespace netc
