#include "passes/chain.h"

#include <utility>

#include "graph/uses.h"

namespace netc::passes {
namespace {

bool commutes(const Graph& graph, const Link& link, ValueId running) {
  const Step& step = link.step;
  const bool symmetric = step.function == Function::kMul || (step.function == Function::kAdd && step.alpha == 1);
  return symmetric && has_full_operand(graph, link, running);
}

void drop_repeated_layers(Graph& graph) {
  std::vector<const Node*> last_seen_in(graph.layers.size());
  for (Node& node : graph.nodes) {
    std::erase_if(node.layers, [&](LayerId layer) { return std::exchange(last_seen_in[layer], &node) == &node; });
  }
}

// Rebuilds the list of nodes from the front. A node that moves leaves an empty one behind.
class Sweep {
 public:
  Sweep(Graph& graph, const AbsorbRule& absorb) : graph_(graph), absorb_(absorb), uses_(find_uses(graph)) {}

  Index run() {
    Index changed = 0;
    for (Node& node : std::exchange(graph_.nodes, {})) {
      if (offer_either_side(node)) {
        ++changed;
      } else {
        place(std::move(node));
      }
    }
    std::erase_if(graph_.nodes, [](const Node& node) { return node.outputs.empty(); });
    drop_repeated_layers(graph_);
    return changed;
  }

 private:
  void place(Node node) {
    for (const ValueId output : node.outputs) uses_[output].writer = std::ssize(graph_.nodes);
    graph_.nodes.push_back(std::move(node));
  }

  bool offer_either_side(Node& reader) {
    std::vector<Link> links = links_of(reader);
    if (links.empty()) return false;
    ValueId input = reader.inputs[0];
    if (!commutes(graph_, links[0], input)) return offer(reader, input, links);
    // The side that is written later goes first, as that keeps the nodes in their order.
    if (uses_[links[0].operand].writer > uses_[input].writer) std::swap(input, links[0].operand);
    if (offer(reader, input, links)) return true;
    std::swap(input, links[0].operand);
    return offer(reader, input, links);
  }

  bool offer(Node& reader, ValueId input, std::span<const Link> links) {
    const Uses& uses = uses_[input];
    if (uses.writer == kNoNode || uses.sole_reader() == kNoNode) return false;
    std::size_t taken = 0;
    while (taken < links.size() && absorb_(graph_.nodes[uses.writer], links[taken])) ++taken;
    if (taken == 0) return false;

    Node writer = std::exchange(graph_.nodes[uses.writer], {});
    writer.layers.insert(writer.layers.end(), reader.layers.begin(), reader.layers.end());
    if (taken == links.size()) writer.outputs = reader.outputs;
    place(std::move(writer));
    if (taken < links.size()) {
      reader.inputs[0] = input;
      set_links(reader, links.subspan(taken));
      place(std::move(reader));
    }
    return true;
  }

  Graph& graph_;
  const AbsorbRule& absorb_;
  std::vector<Uses> uses_;  // Writers follow the new list. Of the readers, only the number stays true.
};

}  // namespace

std::vector<Link> links_of(const Node& node) {
  std::vector<Link> links;
  if (const auto* op = std::get_if<op::Elementwise>(&node.op)) {
    auto operand = node.inputs.begin();
    for (const Step& step : op->steps) links.push_back(step.has_operand() ? Link{step, *++operand} : Link{step});
  }
  return links;
}

void set_links(Node& node, std::span<const Link> links) {
  Steps& steps = std::get<op::Elementwise>(node.op).steps;
  steps.clear();
  node.inputs.resize(1);
  for (const Link& link : links) append_link(node, steps, link);
}

void append_link(Node& node, Steps& steps, const Link& link) {
  steps.push_back(link.step);
  if (link.step.has_operand()) node.inputs.push_back(link.operand);
}

bool has_full_operand(const Graph& graph, const Link& link, ValueId running) {
  return link.step.has_operand() && !link.step.broadcast &&
         graph.shape(link.operand).size() == graph.shape(running).size();
}

Index absorb_links(Graph& graph, const AbsorbRule& absorb) { return Sweep(graph, absorb).run(); }

}  // namespace netc::passes
