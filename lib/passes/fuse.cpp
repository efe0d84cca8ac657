#include "passes/fuse.h"

#include "graph/uses.h"
#include "passes/fold_constants.h"
#include "passes/rewrites.h"
#include "passes/store_sparse.h"

namespace netc {

FusionReport fuse(Graph& graph) {
  FusionReport report;
  fold_constants(graph);
  report.nodes_before = std::ssize(graph.nodes);
  report.identities = passes::drop_identities(graph);
  report.folded_into_weights = passes::fold_into_weights(graph);
  const passes::EpilogueCounts epilogues = passes::fill_epilogues(graph);
  report.residuals = epilogues.residuals;
  report.activations = epilogues.activations;
  report.merged = passes::merge_chains(graph);
  passes::collapse_affine_runs(graph);
  remove_unused(graph);
  report.sparse = store_sparse(graph);
  report.nodes_after = std::ssize(graph.nodes);
  return report;
}

}  // namespace netc
