#include "executor/pool.h"

#include <pthread.h>

#include <bit>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

#include "executor/topology.h"

namespace netc {

// It is never destroyed, so that threads may still run while the process ends.
struct Lease::Pool {
  static Pool& of_this_process() {
    static Pool* current = [] {
      pthread_atfork(nullptr, nullptr, [] { current = new Pool{current}; });
      return new Pool;
    }();
    return *current;
  }

  bool start_worker() {
    try {
      std::thread(&Worker::serve, &workers.emplace_back()).detach();
    } catch (const std::system_error&) {
      workers.pop_back();
      return false;
    }
    idle.insert(idle.begin(), &workers.back());
    return true;
  }

  const Pool* parents = nullptr;  // Whose threads did not survive a fork. This keeps it from looking like a leak.
  const int processors = allowed_processors();
  std::atomic<unsigned> leases = 0;
  std::mutex mutex;
  std::list<Worker> workers;
  std::vector<Worker*> idle;  // The last were the latest at work, and may still be awake.
};

Lease::Lease(Index threads) : pool_(Pool::of_this_process()) {
  if (threads > 1) {
    members_.reserve(threads);
    members_.push_back(nullptr);
    const std::scoped_lock lock(pool_.mutex);
    const Index most_workers = std::max<Index>(pool_.processors, threads) - 1;
    pool_.idle.reserve(most_workers);
    while (std::ssize(pool_.idle) < threads - 1 && std::ssize(pool_.workers) < most_workers && pool_.start_worker()) {
    }
    for (; std::ssize(members_) < threads && !pool_.idle.empty(); pool_.idle.pop_back())
      members_.push_back(pool_.idle.back());
    team_ = Team(members_, threads);
  }
  ++pool_.leases;
}

Lease::~Lease() {
  --pool_.leases;
  if (members_.size() <= 1) return;
  const std::scoped_lock lock(pool_.mutex);
  pool_.idle.insert(pool_.idle.end(), members_.rbegin(), members_.rend() - 1);  // The next lease gets the same order.
}

int fair_share(int cores) {
  return std::max(1, cores / static_cast<int>(std::bit_ceil(Lease::Pool::of_this_process().leases + 1)));
}

void on_threads(Index count, const std::function<void()>& work) {
  Lease(count).team().run(std::max<Index>(count, 1), [&](Index) { work(); });
}

}  // namespace netc
