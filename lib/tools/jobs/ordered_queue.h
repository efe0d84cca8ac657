#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>

#include "jobs/answer.h"
#include "jobs/sources.h"

namespace netc {

// Hands batches of pictures to threads, and passes their answers on in the source's order.
class Relay {
 public:
  using Work = std::function<std::vector<Answer>(const std::vector<PictureEntry>&)>;

  Relay(const PictureSource& source, const std::function<void(const Answer&)>& take, Index batch, Index threads);

  // Each thread calls this, and it returns when the source is spent. If it throws for one, it ends for the others.
  void serve(const Work& work);

 private:
  void pass_on(Index number, std::vector<Answer> answers);

  const PictureSource& source_;
  const std::function<void(const Answer&)>& take_;
  Index batch_;
  Index most_ahead_;  // Bounds what piles up behind one slow picture.

  std::mutex mutex_;
  std::condition_variable advanced_;
  Index handed_out_ = 0;  // These count batches.
  Index passed_on_ = 0;
  std::map<Index, std::vector<Answer>> waiting_;
  bool stopped_ = false;
};

}  // namespace netc
