#include "jobs/ordered_queue.h"

namespace netc {

OrderedQueue::OrderedQueue(const ImageSource& source, const std::function<void(const InferenceResult&)>& take,
                           Index batch, Index threads)
    : source_(source), take_(take), batch_(batch), most_ahead_(8 * threads) {}

void OrderedQueue::serve(const Work& work) {
  std::unique_lock lock(mutex_);
  try {
    while (true) {
      advanced_.wait(lock, [&] { return stopped_ || handed_out_ < passed_on_ + most_ahead_; });
      std::vector<ImageEntry> entries;
      while (!stopped_ && std::ssize(entries) < batch_) {
        std::optional<ImageEntry> entry = source_();
        if (!entry) break;
        entries.push_back(std::move(*entry));
      }
      if (entries.empty()) return;
      const Index number = handed_out_++;
      lock.unlock();
      std::vector<InferenceResult> results = work(entries);
      lock.lock();
      if (!stopped_) pass_on(number, std::move(results));
    }
  } catch (...) {
    if (!lock) lock.lock();
    stopped_ = true;
    advanced_.notify_all();
    throw;
  }
}

void OrderedQueue::pass_on(Index number, std::vector<InferenceResult> results) {
  waiting_.emplace(number, std::move(results));
  while (const auto next = waiting_.extract(passed_on_)) {
    for (const InferenceResult& result : next.mapped()) take_(result);
    ++passed_on_;
  }
  advanced_.notify_all();
}

}  // namespace netc
