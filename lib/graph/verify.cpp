#include <algorithm>

#include "graph/graph.h"
#include "graph/shape_rules.h"

namespace netc {
namespace {

void require_sound(bool holds, std::string_view fault) {
  if (!holds) fail(ErrorKind::kModel, "the graph is malformed: {}", fault);
}

}  // namespace

void verify(const Graph& graph) {
  const auto is_value = [&](ValueId id) { return id >= 0 && id < std::ssize(graph.values); };
  const auto is_layer = [&](LayerId id) { return id >= 0 && id < std::ssize(graph.layers); };
  std::vector<bool> written;
  for (const Value& value : graph.values) {
    check_shape(value.shape);
    require_sound(!value.constant || value.constant->shape() == value.shape, "a constant has two shapes");
    require_sound(!value.origin || is_layer(value.origin->layer), "a weight comes from no layer");
    written.push_back(value.constant.has_value());
  }
  const auto write = [&](ValueId id) {
    require_sound(is_value(id) && !written[id], "a value is written twice or does not exist");
    written[id] = true;
  };
  const auto read = [&](ValueId id) {
    require_sound(is_value(id) && written[id], "a value is read before it is written");
  };

  for (const Port& input : graph.inputs) {
    write(input.value);
    for (const Index axis : input.fixed_axes)
      require_sound(axis >= 0 && axis < std::ssize(graph.shape(input.value)), "a fixed axis does not exist");
  }
  for (const Node& node : graph.nodes) {
    require_sound(std::ranges::all_of(node.layers, is_layer), "a node stands for no layer");
    within(graph.locate(node), [&] {
      std::ranges::for_each(node.inputs, read);
      std::ranges::for_each(node.outputs, write);
      require_sound(output_shapes(node.op, graph.shapes(node.inputs)) == graph.shapes(node.outputs),
                    "a shape breaks its rule");
    });
  }
  for (const Port& output : graph.outputs) read(output.value);
}

}  // namespace netc
