#pragma once

#include <string>
#include <string_view>

#include "graph/graph.h"
#include "netc/options.h"

// The last step of a YOLO detector, whatever its format.
namespace netc {

// The name of the layer that selects the boxes, and of its output.
inline constexpr std::string_view kDetectionsName = "detections";

// As the programs that train each kind of net suppress. A `classes` of 0 takes all the fields after the box's own.
op::SelectBoxes selection_for(BoxLayout layout, Index classes = 0);

// Adds that layer and its output. `inputs` are the operator's, and `blobs` the names of those that hold boxes.
void add_detections(Graph& graph, const op::SelectBoxes& op, std::vector<ValueId> inputs,
                    std::vector<std::string> blobs);

// The same for the net's first output, whose boxes are in the pixels of its first input. Throws if they do not suit it.
void add_detections(Graph& graph, op::SelectBoxes op);

// Does what `boxes` and `overlap` ask for, or throws. It comes before any outputs are chosen.
void apply_box_options(Graph& graph, const ModelOptions& options);

// For a format that has its own layers for detections.
void refuse_box_options(const ModelOptions& options);

}  // namespace netc
