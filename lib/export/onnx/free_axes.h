#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"

namespace netc::onnx {

// The axes of a net's inputs that may have any size.
struct FreeAxes {
  // By input and axis, and empty for a fixed axis. Axes with the same name must have the same size.
  std::vector<std::vector<std::string>> names;
  // Shapes that the net also takes, with every free axis changed. Empty if none were found.
  std::vector<Shape> other_shapes;
  // Why an input has no free height or width, though that was asked for.
  std::vector<std::string> notes;
};

// Frees each batch axis, and with `spatial` each axis after the channels, if the shape rules take another size for it.
FreeAxes find_free_axes(Graph graph, bool spatial);

}  // namespace netc::onnx
