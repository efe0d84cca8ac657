#include "cpu/backend.h"

#include "cpu/batch_plan.h"
#include "cpu/tuning.h"
#include "executor/pool.h"
#include "executor/topology.h"
#include "passes/save_work.h"

namespace netc {
namespace {

class CpuBackend : public Backend {
 public:
  CpuBackend(const cpu::Machine& machine, const SessionOptions& options)
      : machine_(machine),
        threads_(options.threads),
        wants_fast_(options.precision == Precision::kFast),
        tuning_(options.tune ? std::make_unique<cpu::Tuning>() : nullptr) {
    machine_.workspace_bytes = options.workspace_limit;
    machine_.is_fast = wants_fast_ && machine.int16 != cpu::simd::Int16Unit::kNone;
    most_threads_for(threads_);
  }

  // Tuning has to make one choice for all.
  int threads_for(std::optional<int> asked) const override {
    const int most = most_threads_for(asked);
    return asked.value_or(threads_) == 0 && !tuning_ ? fair_share(most) : most;
  }

  std::string description(std::optional<int> asked) const override {
    const int threads = most_threads_for(asked);
    const std::string_view arithmetic = machine_.is_fast ? ", int16"
                                        : wants_fast_    ? ", fp32 as nothing is quicker"
                                                         : "";
    return fmt::format("cpu ({}{}, {} thread{})", machine_.name, arithmetic, threads, threads == 1 ? "" : "s");
  }

  Precision precision() const override { return machine_.is_fast ? Precision::kFast : Precision::kFp32; }

  void adapt(Graph& graph) const override { save_work(graph); }

  std::unique_ptr<Plan> plan(Graph graph, const Team& team) override {
    cpu::Resources resources{machine_, team.size(), team, weights_};
    if (std::optional<cpu::BatchSplit> split = cpu::split_batch(graph, machine_))
      return cpu::make_batch_plan(std::move(*split), resources, tuning_.get());
    return cpu::plan_with_best_algorithms(std::move(graph), resources, tuning_.get());
  }

  void free_unused_weights() override { weights_.free_unused(); }

 private:
  int most_threads_for(std::optional<int> asked) const {
    const int threads = asked.value_or(threads_);
    if (threads < 0 || threads > kMostThreads) {
      fail(ErrorKind::kUsage, "the number of threads is {}, and must be from 1 to {}", threads, kMostThreads);
    }
    if (threads == 0 && cores_ == 0) cores_ = std::min(usable_cores(), kMostThreads);
    // More than the processors would only wait for each other.
    return std::min(threads == 0 ? cores_.load() : threads, machine_.processors);
  }

  cpu::Machine machine_;
  int threads_;
  bool wants_fast_;
  mutable std::atomic<int> cores_ = 0;  // Counting them reads many files, so it waits until they are asked for.
  std::unique_ptr<cpu::Tuning> tuning_;
  WeightCache<> weights_;
};

}  // namespace

std::shared_ptr<Backend> make_cpu_backend(const SessionOptions& options, const cpu::Machine& machine) {
  return std::make_shared<CpuBackend>(machine, options);
}

}  // namespace netc
