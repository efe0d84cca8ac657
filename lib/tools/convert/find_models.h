#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "api/model_files.h"

namespace netc {

enum class BatchStatus { kConverted, kUnchanged, kSkipped, kFailed };

// One model of a batch, and what became of it.
struct BatchEntry {
  std::filesystem::path source;
  ModelFiles files;   // Empty if the search alone has settled the status.
  std::string doubt;  // As in Pairing.
  std::filesystem::path output;
  BatchStatus status = BatchStatus::kFailed;
  std::string reason;  // Why it failed or was skipped.
  std::vector<std::string> notes;
  double seconds = 0;
};

// Finds the models under `folder`, pairs their files, and gives each an output of its own. Sorted by source.
std::vector<BatchEntry> plan_batch(const std::filesystem::path& folder, const std::filesystem::path& output_dir,
                                   std::string_view extension = ".netc");

}  // namespace netc
