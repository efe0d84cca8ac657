#include "cpu/backend.h"

#include "cpu/batch_plan.h"
#include "cpu/core_count.h"
#include "cpu/tuning.h"
#include "passes/save_work.h"

namespace netc {
namespace {

class CpuBackend : public Backend {
 public:
  CpuBackend(const cpu::Machine& machine, const DeviceOptions& options) : resources_(machine, options) {}

  std::string description() const override {
    const Index threads = resources_.pool.size();
    return fmt::format("cpu ({}, {} thread{})", resources_.machine.name, threads, threads == 1 ? "" : "s");
  }

  std::shared_ptr<Backend> sibling(int threads) const override {
    DeviceOptions options = resources_.options;
    options.threads = threads;
    std::shared_ptr<Backend> other = make_cpu_backend(options, resources_.machine);
    static_cast<CpuBackend&>(*other).resources_.weights = resources_.weights;
    return other;
  }

  void adapt(Graph& graph) const override { save_work(graph); }

  std::unique_ptr<Plan> plan(Graph graph) override {
    if (std::optional<cpu::BatchSplit> split = cpu::split_batch(graph, resources_.machine))
      return cpu::make_batch_plan(std::move(*split), resources_);
    return cpu::plan_with_best_algorithms(std::move(graph), resources_);
  }

 private:
  cpu::Resources resources_;
};

}  // namespace

std::shared_ptr<Backend> make_cpu_backend(DeviceOptions options, cpu::Machine machine) {
  int& threads = options.threads;
  if (threads < 0 || threads > kMostThreads) {
    fail(ErrorKind::kUsage, "the number of threads is {}, and must be from 1 to {}", threads, kMostThreads);
  }
  if (threads == 0) threads = std::min(usable_cores(), kMostThreads);
  threads = std::min(threads, machine.processors);  // More would only wait for each other.
  machine.workspace_bytes = options.workspace_limit;
  return std::make_shared<CpuBackend>(machine, options);
}

}  // namespace netc
