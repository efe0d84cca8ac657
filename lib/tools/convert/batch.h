#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "api/model_data.h"
#include "convert/find_models.h"

namespace netc {

// What a batch makes of each model.
struct BatchFormat {
  std::string extension;
  // Whether the entry's output is what `write` would give. It may throw for an output that is missing or damaged.
  std::function<bool(const BatchEntry&, const ModelOptions&)> is_up_to_date;
  std::function<void(const BatchEntry&, const ModelOptions&)> write;
};

// Takes no caffemodel but those that the plan found for it.
Model load_entry(const BatchEntry& entry, const ModelOptions& options);

BatchFormat netc_format();
// The user's layers, as ModelData::layers_json gives them. Needs no weights.
BatchFormat json_format();

// Converts the planned models, so many at a time (0 for the usable cores) as far as the memory allows, and records in
// each entry what became of it. A model that fails stops no other. `on_done` hears of each entry, one at a time.
void convert_batch(std::vector<BatchEntry>& entries, const ModelOptions& options, const BatchFormat& format, int jobs,
                   const std::function<void(const BatchEntry&)>& on_done);

}  // namespace netc
