#include "api/footprint.h"

#include <algorithm>
#include <numeric>

#include "base/compact_values.h"
#include "graph/uses.h"

namespace netc {

Footprint footprint_of(const Graph& graph) {
  const std::vector<Uses> uses = find_uses(graph);
  const Index end = std::ssize(graph.nodes);
  Footprint footprint;
  std::vector<Index> change(end + 2);  // Of the bytes in use, as each node starts.
  for (ValueId value = 0; value < std::ssize(uses); ++value) {
    const Uses& use = uses[value];
    if (use.readers.empty() && !use.is_output) continue;
    if (const Tensor* constant = graph.constant(value)) {
      footprint.weights += stored_size(*constant);
      continue;
    }
    const Index bytes = element_count(graph.shape(value)) * Index{sizeof(float)};
    const bool is_input = use.writer == kNoNode;
    change[is_input ? 0 : use.writer] += bytes;
    change[(is_input || use.is_output ? end : use.readers.back()) + 1] -= bytes;
  }
  std::partial_sum(change.begin(), change.end(), change.begin());
  footprint.values = std::ranges::max(change);
  return footprint;
}

}  // namespace netc
