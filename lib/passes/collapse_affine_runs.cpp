#include <algorithm>

#include "passes/affine.h"
#include "passes/rewrites.h"

namespace netc::passes {
namespace {

bool multiplies(const Link& link) {
  return link.step.function == Function::kLinear ? link.step.alpha != 1 : link.step.function != Function::kAdd;
}

bool adds(const Link& link) {
  return link.step.function == Function::kLinear ? link.step.beta != 0 : link.step.function == Function::kAdd;
}

Link constant_link(Graph& graph, Step step, const Affine& affine, const std::vector<double>& values) {
  const Shape shape = affine.axis ? Shape{std::ssize(values)} : Shape{};
  step.axis = affine.axis.value_or(0);
  return {step, graph.add_constant(affine.has_values ? Tensor(shape, {values.begin(), values.end()})
                                                     : Tensor::shape_only(shape))};
}

// Appends the fewest links that do what the run does.
void spell_out(Graph& graph, const Affine& affine, std::span<const Link> run, std::vector<Link>& links) {
  if (!affine.axis && affine.has_values) {
    links.push_back({{Function::kLinear, static_cast<float>(affine.scales[0]), static_cast<float>(affine.shifts[0])}});
    return;
  }
  if (std::ranges::any_of(run, multiplies)) {
    links.push_back(constant_link(graph, {Function::kMul}, affine, affine.scales));
  }
  if (std::ranges::any_of(run, adds)) links.push_back(constant_link(graph, {Function::kAdd, 1}, affine, affine.shifts));
}

}  // namespace

void collapse_affine_runs(Graph& graph) {
  for (Node& node : graph.nodes) {
    const std::vector<Link> links = links_of(node);
    if (links.empty()) continue;
    std::vector<Link> collapsed;
    for (auto next = links.begin(); next != links.end();) {
      const auto first = next;
      Affine affine;
      while (next != links.end() && affine.append(graph, *next)) ++next;
      if (next == first) {
        collapsed.push_back(*next++);
      } else {
        spell_out(graph, affine, {first, next}, collapsed);
      }
    }
    set_links(node, collapsed);
  }
}

}  // namespace netc::passes
