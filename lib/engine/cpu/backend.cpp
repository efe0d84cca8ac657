#include "cpu/backend.h"

#include "cpu/batch_plan.h"
#include "cpu/core_count.h"
#include "cpu/tuning.h"
#include "passes/save_work.h"

namespace netc {
namespace {

int threads_for(int asked, const cpu::Machine& machine) {
  if (asked < 0 || asked > kMostThreads) {
    fail(ErrorKind::kUsage, "the number of threads is {}, and must be from 1 to {}", asked, kMostThreads);
  }
  // More than the processors would only wait for each other.
  return std::min({asked == 0 ? usable_cores() : asked, kMostThreads, machine.processors});
}

class CpuBackend : public Backend {
 public:
  CpuBackend(const cpu::Machine& machine, int threads, bool tunes)
      : resources_(machine, threads_for(threads, machine), tunes) {}

  std::string description() const override {
    const Index threads = resources_.pool.size();
    return fmt::format("cpu ({}, {} thread{})", resources_.machine.name, threads, threads == 1 ? "" : "s");
  }

  std::shared_ptr<Backend> sibling(int threads) const override {
    auto other = std::make_shared<CpuBackend>(resources_.machine, threads, resources_.tunes);
    other->resources_.weights = resources_.weights;
    return other;
  }

  void adapt(Graph& graph) const override { save_work(graph); }

  std::unique_ptr<Plan> plan(Graph graph) override {
    if (std::optional<cpu::BatchSplit> split = cpu::split_batch(graph, resources_.machine))
      return cpu::make_batch_plan(std::move(*split), resources_);
    return cpu::plan_with_best_algorithms(std::move(graph), resources_);
  }

  void free_unused_weights() override { resources_.weights.free_unused(); }

 private:
  cpu::Resources resources_;
};

}  // namespace

std::shared_ptr<Backend> make_cpu_backend(const DeviceOptions& options, cpu::Machine machine) {
  machine.workspace_bytes = options.workspace_limit;
  return std::make_shared<CpuBackend>(machine, options.threads, options.tune);
}

}  // namespace netc
