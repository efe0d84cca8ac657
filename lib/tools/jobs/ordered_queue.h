#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>

#include "jobs/image_set.h"
#include "jobs/result_json.h"

namespace netc {

// A work queue with a reorder buffer: it hands batches of images to threads, and passes their results on in the
// source's order.
class OrderedQueue {
 public:
  using Work = std::function<std::vector<InferenceResult>(const std::vector<ImageEntry>&)>;

  OrderedQueue(const ImageSource& source, const std::function<void(const InferenceResult&)>& take, Index batch,
               Index threads);

  // Each thread calls this, and it returns when the source is spent. If it throws for one, it ends for the others.
  void serve(const Work& work);

 private:
  void pass_on(Index number, std::vector<InferenceResult> results);

  const ImageSource& source_;
  const std::function<void(const InferenceResult&)>& take_;
  Index batch_;
  Index most_ahead_;  // Bounds what piles up behind one slow image.

  std::mutex mutex_;
  std::condition_variable advanced_;
  Index handed_out_ = 0;  // These count batches.
  Index passed_on_ = 0;
  std::map<Index, std::vector<InferenceResult>> waiting_;
  bool stopped_ = false;
};

}  // namespace netc
