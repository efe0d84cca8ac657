#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "api/summary.h"
#include "jobs/answer.h"

// Results as JSON, each on one line without its newline. docs/pictures.md and docs/folders.md list the fields.
namespace netc {

std::string summary_json(const Summary& summary);

// `setup` and the picture's id, which resuming needs, go in the line unless `setup` is empty.
std::string answer_json(const Answer& answer, std::string_view setup = {});

// What a resumed run needs of a line that answer_json wrote.
struct StoredAnswer {
  std::string file;
  std::string setup;
  bool failed = false;
  std::optional<Index> rank;
  std::optional<Index> truth;
  std::uint64_t hash = 0;  // These two are 0 if the line does not say.
  std::uint64_t id = 0;
};

// Nothing for any other text.
std::optional<StoredAnswer> parse_answer(std::string_view line);

}  // namespace netc
