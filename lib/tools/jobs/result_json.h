#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "api/summary.h"
#include "jobs/inference_result.h"

// Results as JSON, each on one line without its newline. The manual lists the fields.
namespace netc {

std::string summary_json(const Summary& summary);

// `setup` and the image's id, which resuming needs, go in the line unless `setup` is empty.
std::string result_json(const InferenceResult& result, std::string_view setup = {});

// What a resumed run needs of a line that result_json wrote.
struct StoredResult {
  std::string file;
  std::string setup;
  bool failed = false;
  std::optional<Index> rank;
  std::optional<Index> truth;
  std::uint64_t hash = 0;  // These two are 0 if the line does not say.
  std::uint64_t id = 0;
};

// Nothing for any other text.
std::optional<StoredResult> parse_result(std::string_view line);

}  // namespace netc
