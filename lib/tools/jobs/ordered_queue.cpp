#include "jobs/ordered_queue.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>

#include "executor/pool.h"

namespace netc {

void run_in_order(const ImageSource& source, Index batch, Index threads, const BatchWork& work,
                  const std::function<void(const InferenceResult&)>& take) {
  const Index most_ahead = 8 * threads;  // Bounds what piles up behind one slow image.
  std::mutex mutex;
  std::condition_variable advanced;
  Index handed_out = 0;  // These count batches.
  Index passed_on = 0;
  std::map<Index, std::vector<InferenceResult>> waiting;
  bool stopped = false;
  on_threads(threads, [&] {
    const BatchWork own_work = work;
    std::unique_lock lock(mutex);
    try {
      while (true) {
        advanced.wait(lock, [&] { return stopped || handed_out < passed_on + most_ahead; });
        std::vector<ImageEntry> entries;
        for (std::optional<ImageEntry> entry; !stopped && std::ssize(entries) < batch && (entry = source());)
          entries.push_back(std::move(*entry));
        if (entries.empty()) return;
        const Index number = handed_out++;
        lock.unlock();
        std::vector<InferenceResult> results = own_work(entries);
        lock.lock();
        waiting.emplace(number, std::move(results));
        for (; !stopped && waiting.contains(passed_on); ++passed_on)
          std::ranges::for_each(waiting.extract(passed_on).mapped(), std::cref(take));
        advanced.notify_all();
      }
    } catch (...) {
      if (!lock) lock.lock();
      stopped = true;
      advanced.notify_all();
      throw;
    }
  });
}

}  // namespace netc
