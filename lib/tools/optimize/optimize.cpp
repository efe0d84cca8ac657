#include "optimize/optimize.h"

#include "api/footprint.h"
#include "api/model_data.h"
#include "graph/cost.h"
#include "netc/session.h"
#include "verify/comparison.h"

namespace netc {
namespace {

Index class_axis_of(const Graph& graph, ValueId output) {
  for (const Node& node : graph.nodes) {
    if (const auto* softmax = std::get_if<op::Softmax>(&node.op); softmax != nullptr && node.outputs[0] == output)
      return softmax->axis;
  }
  return 1;
}

}  // namespace

ModelCost cost_of(const Model& model) {
  const Graph& graph = internals(model).graph();
  ModelCost cost{footprint_of(graph).weights};
  for (const Node& node : graph.nodes) cost.multiply_adds += multiply_adds(graph, node);
  return cost;
}

Optimized optimize(const Model& original, const ShrinkOptions& options, const Samples& samples) {
  const ModelData& data = internals(original);
  const Session before(original);
  const auto run = [&](const Session& session, const std::vector<Tensor>& inputs, Index sample) {
    session.reset_state();
    return within({samples.name(sample)}, [&] { return session.run(inputs); });
  };
  run(before, samples.load(0), 0);  // Samples of the wrong kind are refused before any long work.

  Graph graph = data.graph();
  ShrinkReport report = within({data.files().main()}, [&] { return shrink(graph, options); });
  Optimized result{share(data.altered(std::move(graph), options.spell())), std::move(report)};

  const Session after(result.model);
  for (std::size_t i = 0; i < original.outputs().size(); ++i)
    result.outputs.push_back({original.outputs()[i], class_axis_of(data.graph(), data.graph().outputs[i].value)});
  for (Index sample = 0; sample < samples.size(); ++sample) {
    const std::vector<Tensor> inputs = samples.load(sample);
    const std::vector<Tensor> wanted = run(before, inputs, sample);
    if (std::ranges::none_of(wanted, has_finite_value)) {
      throw Error(ErrorKind::kInput,
                  "the outputs have no finite value for it, so no change could show; give another sample",
                  {samples.name(sample)});
    }
    const std::vector<Tensor> got = run(after, inputs, sample);
    for (std::size_t i = 0; i < got.size(); ++i) result.outputs[i].add(got[i], wanted[i]);
  }
  return result;
}

}  // namespace netc
