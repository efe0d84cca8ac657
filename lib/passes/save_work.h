#pragma once

#include <map>
#include <vector>

#include "graph/graph.h"

namespace netc {

// Rewrites that give the same outputs, at every input size, from less arithmetic. The nodes then no longer compute
// just what their layers say, so back ends run this and files do not store it.
void save_work(Graph& graph);

namespace passes {

// Where only strided 1x1 convolutions read a convolution, it skips the pixels that they would, and so on upwards.
void move_strides_up(Graph& graph);

// A linear 1x1 convolution and the average pooling after it change places.
void pool_before_pointwise(Graph& graph);

// A 1x1 convolution takes its share of an enlarged image before the Resize, also through a Concat of channels.
void convolve_before_enlarging(Graph& graph);

// Narrow convolutions of one value, alike but for their weights, become one whose output is split.
void merge_siblings(Graph& graph);

// Puts any number of nodes in the place of each node whose position is a key.
void replace_nodes(Graph& graph, std::map<Index, std::vector<Node>> replacements);

// Null unless the node is a convolution of N x C x H x W images with constant weights.
op::Conv* image_convolution(const Graph& graph, Node& node);

// Whether such a convolution reads one input pixel for each output pixel, and no padding.
bool is_pointwise(const Graph& graph, const Node& node);

}  // namespace passes
}  // namespace netc
