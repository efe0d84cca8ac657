#include "cpu/harness.h"

#include <algorithm>
#include <cstring>

#include "base/instruction_set.h"
#include "cpu/backend.h"
#include "cpu/simd/target.h"
#include "reference/evaluate.h"
#include "runtime/runner.h"
#include "support/bad_values.h"
#include "support/catch.h"
#include "support/random_graph.h"
#include "support/tensors.h"

namespace netc::test {

void on_every_target(const std::function<void()>& body) {
  const std::shared_ptr<void> restore(nullptr, [](void*) { chosen_instruction_set() = best_instruction_set(); });
  std::set<std::string_view> seen;  // A target that was not built falls back to one that was.
  for (auto set = static_cast<int>(best_instruction_set()); set >= 0; --set) {
    chosen_instruction_set() = static_cast<InstructionSet>(set);
    const std::string_view name = cpu::simd::current_target().name;
    INFO("on " << name);
    if (seen.insert(name).second) body();
  }
}

void check_against_reference(const Graph& graph, KernelNames& kernels, const Conditions& conditions) {
  const std::vector<Tensor> inputs = random_inputs(graph, 1);
  const auto seed = static_cast<std::uint32_t>(inputs[0].size() + graph.nodes.size());
  const BadValues non_finite = BadValues::non_finite(graph, seed);
  const BadValues outliers = BadValues::outliers(graph, seed);
  const std::vector<Tensor> expected = reference::run(graph, inputs);
  const auto have_same_bits = [](const Tensor& a, const Tensor& b) {
    return a.shape() == b.shape() && std::memcmp(a.data(), b.data(), a.values().size_bytes()) == 0;
  };
  const auto check_on = [&](const cpu::Machine& machine) {
    Runner alone(graph, make_cpu_backend(1, machine));
    Profile profile;
    const std::span<const Tensor> results = alone.run(inputs, &profile);
    std::string ran;
    for (const ProfileRow& row : profile) {
      kernels.insert(row.kernel);
      ran += fmt::format("{} {}; ", row.kernel, to_string(row.shape));
    }
    INFO(ran);
    check_close(results, expected);
    for (const int threads : conditions.threads) {
      INFO(threads << " threads");
      Runner together(graph, make_cpu_backend(threads, machine));
      non_finite.check(together.run(non_finite.inputs()));  // Nothing of an earlier run may show.
      CHECK(std::ranges::equal(together.run(inputs), results, have_same_bits));
      if (!conditions.tries_outliers || threads != conditions.threads.back()) continue;
      const std::span<const Tensor> with_outliers = together.run(outliers.inputs());
      outliers.check(with_outliers);
      CHECK(std::ranges::equal(alone.run(outliers.inputs()), with_outliers, have_same_bits));
    }
  };
  on_every_target([&] {
    // Fixed sizes, so that the same kernels are tested everywhere.
    const cpu::simd::Target target = cpu::simd::current_target();
    for (const bool tiny : conditions.tiny_caches) {
      INFO((tiny ? "with tiny caches" : "with usual caches"));
      check_on(tiny ? cpu::Machine{target, 12 << 10, 8 << 10, 0} : cpu::Machine{target, 48 << 10, 1 << 20});
    }
  });
}

KernelNames check_against_reference(const Graph& graph) {
  KernelNames kernels;
  check_against_reference(graph, kernels);
  return kernels;
}

}  // namespace netc::test
