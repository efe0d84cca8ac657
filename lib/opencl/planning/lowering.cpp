#include "opencl/planning/lowering.h"

namespace netc::opencl {

Program lower(const Graph& graph, Resources& resources) {
  Planner planner(graph, resources);
  lower_nodes(planner, [&](const Node& node) {
    return std::visit(
        [&](const auto& op) {
          if constexpr (requires { lower(planner, node, op); }) return lower(planner, node, op);
          return false;
        },
        node.op);
  });
  return std::move(planner).finish();
}

}  // namespace netc::opencl
