#include "passes/chain.h"
#include "passes/rewrites.h"

namespace netc::passes {

Index merge_chains(Graph& graph) {
  return absorb_links(graph, [](Node& writer, const Link& link) {
    auto* op = std::get_if<op::Elementwise>(&writer.op);
    if (op != nullptr) append_link(writer, op->steps, link);
    return op != nullptr;
  });
}

}  // namespace netc::passes
