#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/summary.h"

namespace netc {

// What a net says of one of many images, or of one frame or clip of a video.
struct InferenceResult {
  std::string file;
  std::optional<Index> frame;  // From 0, in place of the file. A clip has that of its first.
  std::string error;           // Why there are no outputs.
  bool is_postponed = false;   // The error is a want of memory or the device's, so another run may well succeed.
  std::uint64_t id = 0;        // As in ImageEntry.
  Size size;
  std::optional<Index> bytes;  // These two are of the file, and tell it from another of the same name.
  std::optional<std::uint64_t> hash;
  std::vector<Summary> outputs;
  std::optional<Index> truth;  // The right class, if a list gives it.
  std::optional<Index> rank;   // Its place among the classes by score, from 1.
  std::string line;            // For a file of results, with its newline, if one was asked for.
};

// These two give one line of JSON, without its newline.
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
