#pragma once

#include <functional>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace netc::passes {

// A step of an elementwise chain, with its operand if it has one.
struct Link {
  Step step;
  ValueId operand = -1;
};

// Empty unless the node is an Elementwise.
std::vector<Link> links_of(const Node& node);

// Replaces the steps and operands of an Elementwise node.
void set_links(Node& node, std::span<const Link> links);

// Adds the link to `steps`, which are the node's own steps or its epilogue.
void append_link(Node& node, Steps& steps, const Link& link);

// Whether the operand has the running value's shape, at every input size.
bool has_full_operand(const Graph& graph, const Link& link, ValueId running);

// Makes `writer` apply the link to its only output and returns true, or leaves it as it is and returns false.
using AbsorbRule = std::function<bool(Node& writer, const Link& link)>;

// Offers the links of each Elementwise node, in order until one is refused, to the node that writes its input, if
// nothing else needs that value. Where the first link commutes, either of its sides may be that input.
// A writer that takes any moves to the reader's place, after all operands. Returns how many nodes gave up links.
Index absorb_links(Graph& graph, const AbsorbRule& absorb);

}  // namespace netc::passes
