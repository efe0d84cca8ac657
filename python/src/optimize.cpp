#include "netc/optimize.h"

#include "binding.h"

namespace netc::python {
namespace {

OptimizedModel optimize_released(const Model& model, const OptimizeOptions& options) {
  const ReleasedGil released;
  return optimize(model, options);
}

nb::tuple optimized_rows(const Model& model, const std::map<std::string, Index>& low_rank,
                         const std::map<std::string, double>& prune, bool fp16_weights,
                         const std::vector<Arrays>& samples) {
  OptimizeOptions options{low_rank, prune, fp16_weights};
  for (const Arrays& sample : samples) options.samples.push_back(views_of(sample));
  const OptimizedModel result = optimize_released(model, options);
  nb::list layers;
  for (const WeightChange& change : result.layers)
    layers.append(nb::make_tuple(change.layer, change.method, change.error));
  nb::list outputs;
  for (const OutputDeviation& output : result.outputs) {
    outputs.append(nb::make_tuple(output.name, output.largest, output.relative, output.predictions,
                                  output.same_predictions, output.other_shapes));
  }
  const auto cost_row = [](const ModelCost& cost) { return std::pair(cost.weight_bytes, cost.multiply_adds); };
  return nb::make_tuple(Model(result.model), cost_row(result.before), cost_row(result.after), layers, outputs,
                        result.notes);
}

}  // namespace

void bind_optimize(nb::module_& module) { module.def("optimize", optimized_rows); }

}  // namespace netc::python
