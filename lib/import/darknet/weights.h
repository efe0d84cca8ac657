#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "graph/graph.h"
#include "netc/options.h"

namespace netc::darknet {

// Whether a file starts with one of the versions that Darknet has written since it wrote any.
bool has_weights_header(std::string_view start);

// A header, and then every layer's floats in turn. Only the cfg tells where one ends.
class WeightsFile {
 public:
  // Throws if it is too short for its header.
  WeightsFile(std::filesystem::path file_path, const HeldFiles& held);

  // Whether a connected layer's matrix is inputs x outputs, as in the oldest files.
  bool is_transposed() const { return is_transposed_; }
  std::string_view floats() const { return floats_; }

  std::filesystem::path path;

 private:
  FileBytes file_;
  bool is_transposed_ = false;
  std::string_view floats_;
};

inline constexpr float kVarianceEpsilon = 1e-5F;

enum class Role { kMatrix, kShift, kFactor, kVariance };

// One blob's place among the file's floats.
struct Slot {
  Shape shape;
  Role role = Role::kMatrix;
  Index offset = 0;
  bool is_transposed = false;  // The file has its first axis last.
};

// The blobs of a net. They are only shapes until the graph is known to need them.
class Weights {
 public:
  // The next in the file's order.
  Slot reserve(Shape shape, Role role, bool is_transposed = false);
  // A constant that is the next blob of the graph's last layer.
  ValueId attach(Graph& graph, Slot slot);
  // A head has so many more floats for each class.
  void count_classes(Index classes, Index floats_per_class);

  // Throws unless the file has just the floats that were reserved, and no negative variance.
  void match(const Graph& graph, const WeightsFile& file) const;
  // Gives the graph's blobs their values: from the options, the file, or at random if the options allow that.
  void load(Graph& graph, const std::optional<WeightsFile>& file, const ModelOptions& options) const;
  // The same by layer, leaving out those that have none.
  LayerBlobs read_all(const Graph& graph, const std::optional<WeightsFile>& file, const ModelOptions& options) const;

 private:
  [[noreturn]] void fail_for_size(const Graph& graph, const WeightsFile& file) const;
  LayerBlobs given_by(const Graph& graph, const ModelOptions& options) const;

  std::map<LayerId, std::vector<Slot>> slots_;
  Index floats_ = 0;
  Index classes_ = 0;
  Index floats_per_class_ = 0;
};

}  // namespace netc::darknet
