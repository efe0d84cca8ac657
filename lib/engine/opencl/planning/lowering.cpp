#include "opencl/planning/lowering.h"

namespace netc::opencl {

Program lower(const Graph& graph, Resources& resources) {
  Planner planner(graph, resources);
  lower_nodes(planner);
  return std::move(planner).finish();
}

}  // namespace netc::opencl
