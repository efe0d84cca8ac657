#include "passes/chain.h"
#include "passes/rewrites.h"

namespace netc::passes {
namespace {

bool is_residual(const Graph& graph, const Link& link, ValueId running) {
  return link.step.function == Function::kAdd && link.step.alpha == 1 && has_full_operand(graph, link, running);
}

bool is_activation(const Graph& graph, const Link& link) {
  if (link.step.function == Function::kPrelu) return graph.constant(link.operand) != nullptr;
  return !link.step.has_operand();
}

}  // namespace

EpilogueCounts fill_epilogues(Graph& graph) {
  Index residuals = 0;
  const Index absorbed = absorb_links(graph, [&](Node& writer, const Link& link) {
    Steps* epilogue = epilogue_of(writer.op);
    if (epilogue == nullptr) return false;
    if (epilogue->empty() && is_residual(graph, link, writer.outputs[0])) {
      ++residuals;
    } else if (!is_activation(graph, link)) {
      return false;
    }
    append_link(writer, *epilogue, link);
    return true;
  });
  return {.residuals = residuals, .activations = absorbed - residuals};
}

}  // namespace netc::passes
