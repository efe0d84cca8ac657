#include "optimize/optimize.h"

#include "api/footprint.h"
#include "api/model_data.h"
#include "compare/output_change.h"
#include "graph/cost.h"
#include "netc/session.h"
#include "optimize/shrink.h"

namespace netc {
namespace {

ModelCost cost_of(const Model& model) {
  const Graph& graph = internals(model).graph();
  ModelCost cost{footprint_of(graph).weights};
  for (const Node& node : graph.nodes) cost.multiply_adds += multiply_adds(graph, node);
  return cost;
}

// As a user would type them.
std::vector<std::string> flags_of(const OptimizeOptions& options) {
  std::vector<std::string> words;
  words.reserve(options.low_rank.size() + options.prune.size() + 1);
  for (const auto& [layer, rank] : options.low_rank) words.push_back(fmt::format("--low-rank={}={}", layer, rank));
  for (const auto& [layer, share] : options.prune) words.push_back(fmt::format("--prune={}={:g}", layer, share));
  if (options.fp16_weights) words.emplace_back("--weights=fp16");
  return words;
}

}  // namespace

void check_methods(const OptimizeOptions& options, const ModelOptions& loading) {
  if (options.low_rank.empty() && options.prune.empty() && !options.fp16_weights) {
    fail(ErrorKind::kUsage, "no method is chosen, and none is a default; say what to change, with {}, {} or {}",
         Option::kLowRank, Option::kPrune, Option::kFp16Weights);
  }
  if (options.precision == Precision::kFp16)
    fail(ErrorKind::kUsage, "the change is measured on the CPU, which has no fp16; make the precision fp32 or fast");
  if (!loading.fuse) fail(ErrorKind::kUsage, "optimising needs fused weights; leave out {}", Option::kNoFuse);
  for (const auto& [layer, rank] : options.low_rank) {
    if (rank < 1)
      fail(ErrorKind::kUsage, "{} gives '{}' the rank {}; make it 1 or more", Option::kLowRank, layer, rank);
  }
  for (const auto& [layer, share] : options.prune) {
    if (share > 0 && share < 1) continue;
    fail(ErrorKind::kUsage, "{} gives '{}' the share {}; make it above 0 and below 1", Option::kPrune, layer, share);
  }
}

OptimizedModel optimize(const Model& original, const OptimizeOptions& options, const Samples& samples) {
  const ModelData& data = internals(original);
  const Session before(original);
  const auto run = [&](const Session& session, const std::vector<Tensor>& inputs, Index sample) {
    session.reset_state();
    return within({samples.name(sample)}, [&] { return session.run(inputs); });
  };
  run(before, samples.load(0), 0);  // Samples of the wrong kind are refused before any long work.

  Graph graph = data.graph();
  const ShrinkReport report = within({data.files().main()}, [&] { return shrink(graph, options); });
  const Model smaller = share(data.altered(std::move(graph), flags_of(options)));

  const Session after(smaller, {.precision = options.precision});
  std::vector<OutputChange> changes = output_changes_of(original);
  for (Index sample = 0; sample < samples.size(); ++sample) {
    const std::vector<Tensor> inputs = samples.load(sample);
    const std::vector<Tensor> wanted = run(before, inputs, sample);
    require_comparable(wanted, samples.name(sample));
    const std::vector<Tensor> got = run(after, inputs, sample);
    for (std::size_t i = 0; i < got.size(); ++i) changes[i].add(got[i], wanted[i]);
  }
  OptimizedModel result{smaller, cost_of(original), cost_of(smaller), report.changes, {}, report.notes};
  for (const OutputChange& change : changes) {
    result.outputs.push_back({change.output.name, change.deviation.largest(), change.deviation.relative(),
                              change.predictions, change.same_predictions, change.other_shapes});
  }
  return result;
}

OptimizedModel optimize(const Model& model, const OptimizeOptions& options) {
  check_methods(options, model.options());
  return optimize(model, options, Samples(model, options.samples));
}

}  // namespace netc
