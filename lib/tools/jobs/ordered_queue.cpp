#include "jobs/relay.h"

namespace netc {

Relay::Relay(const PictureSource& source, const std::function<void(const Answer&)>& take, Index batch, Index threads)
    : source_(source), take_(take), batch_(batch), most_ahead_(8 * threads) {}

void Relay::serve(const Work& work) {
  std::unique_lock lock(mutex_);
  try {
    while (true) {
      advanced_.wait(lock, [&] { return stopped_ || handed_out_ < passed_on_ + most_ahead_; });
      std::vector<PictureEntry> entries;
      while (!stopped_ && std::ssize(entries) < batch_) {
        std::optional<PictureEntry> entry = source_();
        if (!entry) break;
        entries.push_back(std::move(*entry));
      }
      if (entries.empty()) return;
      const Index number = handed_out_++;
      lock.unlock();
      std::vector<Answer> answers = work(entries);
      lock.lock();
      if (!stopped_) pass_on(number, std::move(answers));
    }
  } catch (...) {
    if (!lock) lock.lock();
    stopped_ = true;
    advanced_.notify_all();
    throw;
  }
}

void Relay::pass_on(Index number, std::vector<Answer> answers) {
  waiting_.emplace(number, std::move(answers));
  while (const auto next = waiting_.extract(passed_on_)) {
    for (const Answer& answer : next.mapped()) take_(answer);
    ++passed_on_;
  }
  advanced_.notify_all();
}

}  // namespace netc
