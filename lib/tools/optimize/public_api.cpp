#include "base/error.h"
#include "netc/optimize.h"
#include "optimize/optimize.h"

namespace netc {
namespace {

void check_methods(const OptimizeOptions& options) {
  if (options.low_rank.empty() && options.prune.empty() && !options.fp16_weights) {
    fail(ErrorKind::kUsage, "no method is a default; say what to change, with {}, {} or {}", Option::kLowRank,
         Option::kPrune, Option::kFp16Weights);
  }
  for (const auto& [layer, rank] : options.low_rank) {
    if (rank < 1)
      fail(ErrorKind::kUsage, "{} gives '{}' the rank {}; make it 1 or more", Option::kLowRank, layer, rank);
  }
  for (const auto& [layer, share] : options.prune) {
    if (share > 0 && share < 1) continue;
    fail(ErrorKind::kUsage, "{} gives '{}' the share {}; make it above 0 and below 1", Option::kPrune, layer, share);
  }
}

}  // namespace

OptimizedModel optimize(const Model& model, const OptimizeOptions& options) {
  check_methods(options);
  if (!model.options().fuse) fail(ErrorKind::kUsage, "optimising needs fused weights; leave out {}", Option::kNoFuse);
  const ShrinkOptions methods{options.low_rank, options.prune, options.fp16_weights};
  const Optimized done = optimize(model, methods, Samples::of_tensors(model, options.samples));
  OptimizedModel result{done.model, cost_of(model), cost_of(done.model), done.report.changes, {}, done.report.notes};
  for (const OutputChange& change : done.outputs) {
    result.outputs.push_back({change.output.name, change.deviation.largest(), change.deviation.relative(),
                              change.answers, change.same_answers, change.other_shapes});
  }
  return result;
}

}  // namespace netc
