// netc_scaling MODEL...: how the CPU's plans divide a net among more threads than this machine need have.
// The figures come from the planner's cost model. Nothing is run.

#include <fmt/core.h>

#include "api/model_data.h"
#include "cpu/planning/lowering.h"
#include "cpu/running/cpu_plan.h"
#include "passes/fold_constants.h"
#include "passes/save_work.h"

int main(int count, char** arguments) try {
  using namespace netc;
  for (const char* path : std::span(arguments, count).subspan(1)) {
    Graph graph = internals(Model::load(path)).graph();
    save_work(graph);
    fold_sized_constants(graph);
    const auto workload_of = [&](Index threads) {
      cpu::Resources resources{cpu::current_machine(), threads};
      return cpu::CpuPlan(cpu::lower(graph, resources), resources).workload();
    };
    const double alone = workload_of(1).elapsed;
    for (const Index threads : {2, 4, 16, 64}) {
      const cpu::Workload workload = workload_of(threads);
      fmt::print("{}, {} threads: evenness {:.0f}%, speed-up {:.1f}\n", path, threads,
                 100 * workload.arithmetic / static_cast<double>(threads) / workload.busiest, alone / workload.elapsed);
    }
  }
} catch (const netc::Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
