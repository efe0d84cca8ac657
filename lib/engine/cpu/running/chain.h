#pragma once

#include <vector>

#include "cpu/running/schedule.h"
#include "executor/team.h"

namespace netc::cpu {

// Where a plan's memory lies while it runs.
struct Addresses {
  std::vector<float*> buffers;
  std::vector<std::byte*> scratch;  // By task.
};

// What the cost model expects, in cycles.
struct Workload {
  double arithmetic = 0;
  double busiest = 0;  // The part of that which falls to each chain's busiest thread.
  double elapsed = 0;  // With the fetching of data, and the hand-overs between threads.
};

// Runs calls as their Schedule says. The values between them live in each task's scratch memory.
class Chain {
 public:
  Chain(std::vector<const KernelCall*> calls, const Machine& machine, Index threads);

  Index tasks() const { return schedule_.tasks(); }
  Index scratch_bytes() const { return scratch_bytes_; }

  void add_to(Workload& workload) const;
  void run(const Addresses& addresses, const Team& team, Profile* profile) const;

 private:
  class Task;

  std::vector<const KernelCall*> calls_;
  Schedule schedule_;
  std::vector<Index> held_floats_;  // Of the output of each call but the last.
  Index most_inputs_ = 0;
  Index scratch_bytes_ = 0;
};

}  // namespace netc::cpu
