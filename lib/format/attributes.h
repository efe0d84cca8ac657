#pragma once

#include "graph/operators.h"

// An operator in a stored node. Both ways walk fields(), so a new operator needs nothing here.
namespace netc::stored {

class Node;

void store_operator(const Operator& op, Node& node);

// An attribute that is not stored keeps its default. Throws on an operator, attribute or spelling that is unknown.
Operator load_operator(const Node& node);

// Whether releases before that version cannot read the node.
bool needs_onnx_version(const Node& node);

}  // namespace netc::stored
