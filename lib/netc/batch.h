#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "netc/batch_plan.h"
#include "netc/model_options.h"

namespace netc {

// Converts the planned models, so many at a time (0 for the usable cores) as far as the memory allows, and records in
// each entry what became of it. A model that fails stops no other. `on_done` hears of each entry, one at a time.
void convert_batch(std::vector<BatchEntry>& entries, const ModelOptions& options, int jobs,
                   const std::function<void(const BatchEntry&)>& on_done);

}  // namespace netc
