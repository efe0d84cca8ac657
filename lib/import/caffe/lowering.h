#pragma once

#include <optional>

#include "caffe/blobs.h"
#include "caffe/layer.h"

namespace netc::caffe {

// An input as the file declares it, which may be without a size.
struct DeclaredInput {
  std::string_view name;
  std::optional<Shape> shape;
};

// The lowering of one layer, or the declaration of one input. A failure is only recorded, since it matters only if a
// wanted output needs the task.
struct Task {
  std::vector<Index> needs;  // Other tasks.
  std::vector<Error> errors;
  std::vector<Error> warnings;
  const LayerType* type = nullptr;  // Null for an input or an unsupported layer.
  bool is_lowered = false;
  bool is_needed = false;
};

// Lowers every layer of a net into a graph, and gives it its inputs and outputs.
class Lowering {
 public:
  // With `wants_values` off, what bears only on the values is no error. Throws if the options name what the net lacks.
  Lowering(const Net& net, Surroundings& surroundings, bool wants_values);

  // One for each layer, by its id, then one for each of the graph's inputs.
  std::vector<Task>& tasks() { return tasks_; }

 private:
  void declare_input(const DeclaredInput& input, const Location& location, std::vector<Index> needs);
  void add_layer(LayerId id);
  const LayerType* find_type(LayerId id);
  void check_fields(LayerId id);
  Values read_bottoms(LayerId id);
  void lower(LayerId id, const Values& bottoms);
  void write_tops(LayerId id, const Values& bottoms, const Values& tops, bool shares_memory);
  std::vector<std::string_view> wanted_outputs() const;
  void add_outputs();
  void mark_needed(std::vector<Index> pending);
  // Adds an error to a layer's task.
  void refuse(LayerId id, const Error& error);
  void refuse(LayerId id, Diagnostic fault) { refuse(id, Error(ErrorKind::kModel, std::move(fault))); }

  const Net& net_;
  Surroundings& surroundings_;
  Graph& graph_;
  const ModelOptions& options_;
  bool wants_values_;
  Blobs blobs_;
  std::vector<Task> tasks_;
  std::vector<std::string_view> input_names_;  // What --input-shape may name.
  std::size_t suggestions_ = 0;
};

// The net's own outputs, of `blobs` and in their order: those that are left unread.
std::vector<std::string_view> default_outputs(const Net& net, const std::vector<std::string_view>& blobs);

// The row that all custom layers share, if the options have a type for this layer. Otherwise null.
const LayerType* find_custom_type(const pb::LayerParameter& definition, const ModelOptions& options);

// Those of the net's `input` field, but for the ones that a data layer declares again.
std::vector<DeclaredInput> net_inputs(const Net& net);

// The tops of a data layer. The sizes of labels follow those that the caller gives to the pictures.
std::vector<DeclaredInput> layer_inputs(const pb::LayerParameter& layer, const ModelOptions& options);

}  // namespace netc::caffe
