#pragma once

#include <functional>
#include <span>
#include <vector>

#include "graph/graph.h"

// Every operator in its plainest form: the oracle for tuned code, and what folds constants.
namespace netc::reference {

// An input for which reads_shape_only holds may lack values. Counted outputs come back in their real shape.
// An output may share its values with an input. Throws if the inputs do not suit the operator.
std::vector<Tensor> evaluate(const Operator& op, std::span<const Tensor> inputs);

// Takes the graph's inputs, at any size that suits it, and gives its outputs, in order.
std::vector<Tensor> run(const Graph& graph, std::span<const Tensor> inputs,
                        const std::function<void(const Node&)>& after_each = nullptr);

}  // namespace netc::reference
