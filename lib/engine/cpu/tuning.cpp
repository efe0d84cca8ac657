#include "cpu/tuning.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/bytes.h"
#include "base/compact_values.h"
#include "base/user_cache.h"
#include "cpu/planning/lowering.h"
#include "cpu/running/cpu_plan.h"
#include "planning/tuning.h"
#include "runtime/stopwatch.h"

namespace netc::cpu {
namespace {

constexpr std::string_view kCacheSection = "cpu-tuning";

// The threads are left out, since results must not depend on them. Some weights are in, since they set the zeros.
std::string cache_key(const Graph& graph, const Machine& machine) {
  std::string key =
      fmt::format("{} {} {} {}", machine.name, machine.l1_bytes, machine.l2_bytes, machine.workspace_bytes);
  if (machine.is_fast) key += fmt::format(" int16 {}", static_cast<int>(machine.int16));
  for (const Node& node : graph.nodes) {
    if (!std::holds_alternative<op::Conv>(node.op) && !std::holds_alternative<op::ConvTranspose>(node.op)) continue;
    for (const ValueId value : {node.inputs[0], node.inputs[kWeightsInput], node.outputs[0]}) {
      key += bytes_of(std::span(graph.shape(value)));
    }
    if (const Tensor* weights = graph.constant(node.inputs[kWeightsInput]))
      key += stored_numbers(*weights).substr(0, 16);
  }
  return key;
}

// For each convolution, the least time that its calls take in a few runs.
std::vector<double> time_choices(Program program, const Resources& resources, std::span<const Tensor> inputs) {
  constexpr int kLeastRuns = 4;
  constexpr double kLeastSeconds = 0.1;
  const std::vector<Choice> choices = program.choices;
  const CpuPlan plan(std::move(program), resources);
  Arena arena;
  std::vector<double> least(choices.size(), std::numeric_limits<double>::infinity());
  double elapsed = 0;
  for (int run = 0; run < kLeastRuns || elapsed < kLeastSeconds; ++run) {
    Profile rows;
    arena.rewind();
    elapsed += seconds_of([&] { plan.run({inputs, arena, &rows, {}, resources.team}); });
    for (std::size_t i = 0; i < choices.size(); ++i) {
      double seconds = 0;
      for (Index call = choices[i].calls.begin; call < choices[i].calls.end; ++call) seconds += rows[call].seconds;
      least[i] = std::min(least[i], seconds);
    }
  }
  return least;
}

// Runs the whole net with every convolution's first algorithm, then with every second one, and so on. Each is thus
// timed on real values, with the caches and the threads as they will be.
std::vector<Algorithm> tune(const Graph& graph, const Resources& resources, std::span<const Tensor> inputs) {
  std::vector<Choice> choices;
  std::vector<std::vector<double>> seconds;  // By convolution and rank.
  std::vector<Algorithm> wanted;
  for (std::size_t rank = 0, ranks = 1; rank < ranks; ++rank) {
    Resources own{resources.machine, resources.threads,
                  resources.team};  // So that the losers' packed weights are freed.
    Program program = lower(graph, own, wanted);
    choices = program.choices;
    for (const Choice& choice : choices) ranks = std::max(ranks, choice.algorithms.size());
    if (ranks == 1) return {};
    const std::vector<double> times = time_choices(std::move(program), own, inputs);
    seconds.resize(choices.size());
    wanted.resize(choices.size());
    for (std::size_t i = 0; i < choices.size(); ++i) {
      const std::vector<Algorithm>& algorithms = choices[i].algorithms;
      if (rank < algorithms.size()) seconds[i].push_back(times[i]);
      wanted[i] = algorithms[rank + 1 < algorithms.size() ? rank + 1 : 0];
    }
  }
  for (std::size_t i = 0; i < choices.size(); ++i) wanted[i] = choices[i].algorithms[fastest_rank(seconds[i])];
  return wanted;
}

class TuningPlan : public Plan {
 public:
  TuningPlan(Graph graph, Resources resources, Tuning& tuning)
      : graph_(std::move(graph)), resources_(std::move(resources)), tuning_(tuning) {}

  std::vector<Tensor> run(const Run& run) const override {
    std::unique_lock lock(tuning_.mutex);
    if (!tuned_) {
      Resources resources = resources_;
      resources.team = run.team;
      // Plans that differ only in their outputs, as those that check a run do, make the same choices.
      const std::string key = cache_key(graph_, resources.machine);
      if (!tuning_.choices.contains(key)) {
        const std::vector<Algorithm>& best = tuning_.choices[key] = tune(graph_, resources, run.inputs);
        if (!best.empty()) store_algorithms(graph_, resources.machine, best);
      }
      bytes_ = tuned_.emplace(lower(graph_, resources, tuning_.choices[key]), resources).memory_bytes();
    }
    lock.unlock();
    return tuned_->run(run);
  }

  Index memory_bytes() const override { return bytes_; }

 private:
  Graph graph_;
  Resources resources_;
  Tuning& tuning_;
  mutable std::optional<CpuPlan> tuned_;
  mutable std::atomic<Index> bytes_ = 0;
};

}  // namespace

void store_algorithms(const Graph& graph, const Machine& machine, std::span<const Algorithm> algorithms) {
  UserCache(kCacheSection).store(cache_key(graph, machine), bytes_of(algorithms));
}

std::unique_ptr<Plan> plan_with_best_algorithms(Graph graph, Resources& resources, Tuning* tuning) {
  if (tuning != nullptr) return std::make_unique<TuningPlan>(std::move(graph), resources, *tuning);
  std::vector<Algorithm> stored;
  for (const char letter : UserCache(kCacheSection).find(cache_key(graph, resources.machine)).value_or("")) {
    stored.push_back(static_cast<Algorithm>(letter));
  }
  return std::make_unique<CpuPlan>(lower(graph, resources, stored), resources);
}

}  // namespace netc::cpu
