#include "netc/optimize.h"

#include "api/device.h"
#include "binding.h"

namespace netc::python {
namespace {

auto optimized_rows(const Model& model, const std::map<std::string, Index>& low_rank,
                    const std::map<std::string, double>& prune, bool fp16_weights, const std::vector<Arrays>& samples,
                    const std::string& precision) {
  const OptimizedModel result =
      optimize(model, {low_rank, prune, fp16_weights, rows_of(samples, views_of), parse_precision(precision)});
  const auto cost_row = [](const ModelCost& cost) { return std::pair(cost.weight_bytes, cost.multiply_adds); };
  const auto change_row = [](const WeightChange& each) { return std::tuple(each.layer, each.method, each.error); };
  const auto output_row = [](const OutputDeviation& each) {
    return std::tuple(each.name, each.largest, each.relative, each.predictions, each.same_predictions,
                      each.other_shapes);
  };
  return std::tuple(result.model, cost_row(result.before), cost_row(result.after), rows_of(result.layers, change_row),
                    rows_of(result.outputs, output_row), result.notes);
}

}  // namespace

void bind_optimize(nb::module_& module) { module.def("optimize", optimized_rows, Released()); }

}  // namespace netc::python
