#include "opencl/harness.h"

#include "reference/evaluate.h"
#include "runtime/runner.h"
#include "support/bad_values.h"
#include "support/catch.h"
#include "support/random_graph.h"
#include "support/tensors.h"

namespace netc::test {

std::shared_ptr<Backend> Rig::backend() const {
  return make_opencl_backend(options, [&](opencl::Traits& traits) {
    traits.gpu_form = gpu_form;
    traits.compute_units = gpu_form ? 16 : 2;  // So that the same methods are chosen everywhere.
    if (adjust) adjust(traits);
    const char* cpu_tile = traits.lanes == 16 ? "10x32" : traits.lanes == 8 ? "6x16" : "8x4";
    traits.preferred_method = !keeps_to_one_tile ? method : gpu_form ? "32x32x4" : cpu_tile;
  });
}

std::string Rig::check(const Graph& graph, const std::vector<Tensor>& inputs, float tolerance) const {
  const std::vector<Tensor> values = inputs.empty() ? random_inputs(graph, 1) : inputs;
  Runner runner(graph, backend());
  Profile profile;
  const std::span<const Tensor> results = runner.run(values, &profile);
  std::string ran;
  for (const ProfileRow& row : profile) ran += row.kernel + "; ";
  INFO((gpu_form ? "for a GPU: " : "for a CPU: ") << ran);
  check_close(results, reference::run(graph, values), tolerance);
  if (!tries_bad_values) return ran;
  const auto seed = static_cast<std::uint32_t>(values[0].size() + graph.nodes.size());
  for (const BadValues& bad : {BadValues::non_finite(graph, seed), BadValues::outliers(graph, seed)})
    bad.check(runner.run(bad.inputs()));
  return ran;
}

Rig each_form() { return {GENERATE(false, true)}; }

}  // namespace netc::test
