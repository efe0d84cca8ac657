#include "cpu/harness.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/instruction_set.h"
#include "compare/measures.h"
#include "cpu/backend.h"
#include "reference/evaluate.h"
#include "runtime/runner.h"
#include "support/bad_values.h"
#include "support/catch.h"
#include "support/random_graph.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

struct Profiled : Ran {
  std::string rows;  // Each kernel and its shape, in order.
};

Profiled run_with_profile(Runner& runner, std::span<const Tensor> inputs) {
  Profile profile;
  Profiled ran;
  for (const Tensor& output : runner.run(inputs, &profile)) ran.outputs.push_back(copy_of(output));
  for (const ProfileRow& row : profile) {
    ran.kernels.insert(row.kernel);
    ran.rows += fmt::format("{} {}; ", row.kernel, to_string(row.shape));
  }
  return ran;
}

std::shared_ptr<Backend> fast_backend(const cpu::Machine& machine, int threads) {
  return make_cpu_backend({.threads = threads, .precision = Precision::kFast}, machine);
}

}  // namespace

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

cpu::Machine fixed_machine(bool tiny_caches) {
  const cpu::simd::Target target = cpu::simd::current_target();
  return tiny_caches ? cpu::Machine{target, 12 << 10, 8 << 10, 0} : cpu::Machine{target, 48 << 10, 1 << 20};
}

bool has_kind(const KernelNames& kernels, std::string_view start, std::string_view end) {
  return std::ranges::any_of(kernels,
                             [&](const std::string& name) { return name.starts_with(start) && name.ends_with(end); });
}

bool have_same_bits(std::span<const Tensor> a, std::span<const Tensor> b) {
  return std::ranges::equal(a, b, [](const Tensor& x, const Tensor& y) {
    return x.shape() == y.shape() && std::memcmp(x.data(), y.data(), x.values().size_bytes()) == 0;
  });
}

void check_against_reference(const Graph& graph, KernelNames& kernels, const Conditions& conditions) {
  const std::vector<Tensor> inputs = random_inputs(graph, 1);
  const auto seed = static_cast<std::uint32_t>(inputs[0].size() + graph.nodes.size());
  const BadValues non_finite = BadValues::non_finite(graph, seed);
  const BadValues outliers = BadValues::outliers(graph, seed);
  const std::vector<Tensor> expected = reference::run(graph, inputs);
  const auto check_on = [&](const cpu::Machine& machine) {
    Runner alone(graph, make_cpu_backend(1, machine));
    Profiled ran = run_with_profile(alone, inputs);
    kernels.merge(ran.kernels);
    INFO(ran.rows);
    check_close(ran.outputs, expected);
    for (const int threads : conditions.threads) {
      INFO(threads << " threads");
      Runner together(graph, make_cpu_backend(threads, machine));
      non_finite.check(together.run(non_finite.inputs()));  // Nothing of an earlier run may show.
      CHECK(have_same_bits(together.run(inputs), ran.outputs));
      if (!conditions.tries_outliers || threads != conditions.threads.back()) continue;
      const std::span<const Tensor> with_outliers = together.run(outliers.inputs());
      outliers.check(with_outliers);
      CHECK(have_same_bits(alone.run(outliers.inputs()), with_outliers));
    }
  };
  on_every_target([&] {
    for (const bool tiny : conditions.tiny_caches) {
      INFO((tiny ? "with tiny caches" : "with usual caches"));
      check_on(fixed_machine(tiny));
    }
  });
}

KernelNames check_against_reference(const Graph& graph) {
  KernelNames kernels;
  check_against_reference(graph, kernels);
  return kernels;
}

bool has_int16() { return cpu::simd::current_target().int16 != cpu::simd::Int16Unit::kNone; }

void on_every_int16_unit(const std::function<void(cpu::Machine)>& body, bool tiny_caches) {
  using enum cpu::simd::Int16Unit;
  INFO((tiny_caches ? "with tiny caches" : "with usual caches"));
  on_every_target([&] {
    cpu::Machine machine = fixed_machine(tiny_caches);
    const cpu::simd::Int16Unit best = machine.int16;
    for (const cpu::simd::Int16Unit unit : {kPlain, kVnni, kVnniAndAdders}) {
      INFO("with unit " << static_cast<int>(unit));
      machine.int16 = unit;
      if (unit <= best) body(machine);
    }
  });
}

Ran run_fast(const Graph& graph, std::span<const Tensor> inputs, const cpu::Machine& machine, int threads) {
  Runner runner(graph, fast_backend(machine, threads));
  Profiled ran = run_with_profile(runner, inputs);
  return {std::move(ran.outputs), std::move(ran.kernels)};
}

void check_near(std::span<const Tensor> got, std::span<const Tensor> expected, float tolerance) {
  // Winograd's error gathers in the corners of its patches.
  constexpr float kPeakRatio = 4;
  check_close(got, expected, kPeakRatio * tolerance);
  for (std::size_t i = 0; i < got.size(); ++i) CHECK(relative_error(got[i], expected[i]) <= tolerance);
}

KernelNames check_fast(const Graph& graph, const FastConditions& conditions) {
  const std::vector<Tensor> inputs = conditions.inputs.empty() ? random_inputs(graph, 1) : conditions.inputs;
  const std::vector<Tensor> expected = reference::run(graph, inputs);
  std::vector<Tensor> spoilt = inputs;
  spoilt[0] = Tensor::filled(inputs[0].shape(), NAN);
  std::optional<KernelNames> everywhere;
  Profiled plainer;
  const auto check_on = [&](cpu::Machine machine) {
    machine.wanted_algorithm = conditions.algorithm;
    Runner alone(graph, fast_backend(machine, 1));
    Profiled ran = run_with_profile(alone, inputs);
    INFO(ran.rows);
    if (machine.int16 != cpu::simd::Int16Unit::kPlain && ran.rows == plainer.rows) {
      CHECK(have_same_bits(ran.outputs, plainer.outputs));
    } else {
      check_near(ran.outputs, expected, conditions.tolerance);
    }
    for (const int threads : conditions.each.threads) {
      INFO(threads << " threads");
      Runner together(graph, fast_backend(machine, threads));
      together.run(spoilt);  // Nothing of an earlier run may show.
      CHECK(have_same_bits(together.run(inputs), ran.outputs));
    }
    if (!everywhere) everywhere = ran.kernels;
    std::erase_if(*everywhere, [&](const std::string& name) { return !ran.kernels.contains(name); });
    plainer = std::move(ran);
  };
  for (const bool tiny : conditions.each.tiny_caches) on_every_int16_unit(check_on, tiny);
  return everywhere.value_or(KernelNames{});
}

}  // namespace netc::test
