#pragma once

#include <functional>

#include "jobs/image_set.h"
#include "jobs/result_json.h"

namespace netc {

using BatchWork = std::function<std::vector<InferenceResult>(const std::vector<ImageEntry>&)>;

// A work queue with a reorder buffer: it hands batches of images to threads, each with its own copy of `work`, and
// passes their results on in the source's order. What throws for one thread ends the others too.
void run_in_order(const ImageSource& source, Index batch, Index threads, const BatchWork& work,
                  const std::function<void(const InferenceResult&)>& take);

}  // namespace netc
