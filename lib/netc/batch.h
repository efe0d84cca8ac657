#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "netc/batch_plan.h"
#include "netc/model_options.h"

namespace netc {

// What a batch makes of each model.
struct BatchFormat {
  std::string extension;
  // Whether the entry's output is what `write` would give. It may throw for an output that is missing or damaged.
  std::function<bool(const BatchEntry&, const ModelOptions&)> is_up_to_date;
  std::function<void(const BatchEntry&, const ModelOptions&)> write;
};

BatchFormat netc_format();
// The user's layers, as Model::layers_json gives them. Needs no weights.
BatchFormat json_format();

// Converts the planned models, so many at a time (0 for the usable cores) as far as the memory allows, and records in
// each entry what became of it. A model that fails stops no other. `on_done` hears of each entry, one at a time.
void convert_batch(std::vector<BatchEntry>& entries, const ModelOptions& options, const BatchFormat& format, int jobs,
                   const std::function<void(const BatchEntry&)>& on_done);

}  // namespace netc
