#pragma once

#include <variant>
#include <vector>

#include "cpu/resources.h"
#include "cpu/running/chain.h"
#include "runtime/memory_plan.h"

namespace netc::cpu {

// A program, cut into chains for a number of threads, with a place in the arena for each buffer.
class CpuPlan : public Plan {
 public:
  CpuPlan(Program program, const Resources& resources);

  std::vector<Tensor> run(const Run& run) const override;
  Index memory_bytes() const override { return arena_floats() * kFloatBytes; }
  Workload workload() const;

 private:
  Index arena_floats() const { return layout_.size + tasks_ * scratch_floats_; }
  Addresses addresses_for(const Run& run) const;

  Program program_;
  std::vector<std::variant<Chain, const HostCall*>> steps_;
  Index tasks_ = 1;
  Index scratch_floats_ = 0;  // For each task.
  MemoryPlan layout_;
};

}  // namespace netc::cpu
