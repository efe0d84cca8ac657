#include "onnx/export.h"

#include <algorithm>

#include "graph/ports.h"
#include "graph/uses.h"
#include "onnx/decoding.h"
#include "onnx/mapping.h"
#include "passes/fold_constants.h"

namespace netc::onnx {
namespace {

// An engine would insist on values for them.
void drop_unneeded_inputs(Graph& graph) {
  const std::vector<InputInfo> inputs = describe_inputs(graph);
  auto input = inputs.begin();
  for (Port& port : std::exchange(graph.inputs, {})) {
    if (input++->needed) graph.inputs.push_back(std::move(port));
  }
}

void refuse_shared_names(const Graph& graph) {
  std::map<std::string_view, ValueId> inputs;
  for (const Port& input : graph.inputs) inputs.emplace(input.name, input.value);
  for (const Port& output : graph.outputs) {
    const auto input = inputs.find(output.name);
    if (input == inputs.end() || input->second == output.value) continue;
    const auto writer = std::find_if(graph.layers.rbegin(), graph.layers.rend(), [&](const SourceLayer& layer) {
      return std::ranges::count(layer.outputs, output.name) > 0;
    });
    throw Error(ErrorKind::kModel,
                diagnose("it works in place on the input '{}', and ONNX cannot give an output an input's name; give "
                         "its top another name",
                         output.name),
                writer == graph.layers.rend() ? Location{} : Location{.line = writer->line, .layer = writer->name});
  }
}

void note_lost_states(const Graph& graph, std::vector<std::string>& notes) {
  for (const Node& node : graph.nodes) {
    if (!carries_state(node)) continue;
    const Tensor* markers = graph.constant(node.inputs[1]);
    if (markers != nullptr &&
        std::ranges::count(markers->values().first(markers->shape()[1]), 0.0F) == markers->shape()[1])
      continue;
    notes.push_back(fmt::format(
        "ONNX keeps nothing between runs, so '{}' starts each from zero, whatever its first marker; to continue a "
        "sequence, set expose_hidden and feed its last states back",
        graph.locate(node).layer));
  }
}

}  // namespace

Export::Export(Graph graph, const OnnxOptions& options) : graph_(std::move(graph)) {
  refuse_custom_layers(graph_, "ONNX cannot express");
  fold_constants(graph_);
  if (options.raw_detections) end_at_decoded_boxes(graph_);
  drop_unneeded_inputs(graph_);
  refuse_shared_names(graph_);
  free_ = find_free_axes(graph_, options.dynamic);
  note_lost_states(graph_, free_.notes);
  mapped_ = graph_;
  separate_decoding(mapped_);
  map_graph(mapped_, free_, network_);
}

}  // namespace netc::onnx
