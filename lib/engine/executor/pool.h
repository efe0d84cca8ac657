#pragma once

#include <functional>
#include <vector>

#include "executor/team.h"

// The process's one pool of threads. It starts them as they are first leased, and a forked child starts its own.
namespace netc {

// A team for one run. It gets the idle workers, and new ones while the pool is smaller than the machine or the team.
class Lease {
 public:
  explicit Lease(Index threads);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  const Team& team() const { return team_; }

 private:
  struct Pool;
  friend int fair_share(int cores);

  Pool& pool_;
  std::vector<Worker*> members_;
  Team team_;
};

// The threads for one more lease, if all those of the moment are to share the cores. Halving keeps the plans few.
int fair_share(int cores);

// Calls `work` `count` times, on as many threads as can be had. So each call must go on until nothing is left to do.
// Waits for all, and throws what one threw.
void on_threads(Index count, const std::function<void()>& work);

}  // namespace netc
