#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include "formats/formats.h"

// An Error is a right answer to bad input. Any other exception, a crash or a hang is a finding.
namespace netc::fuzz {

template <class Work>
void allow_refusal(const Work& work) {
  try {
    work();
  } catch (const Error&) {
    return;
  }
}

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// A file in memory with these bytes, until the next call.
std::filesystem::path as_file(std::string_view bytes);

// Prints the graph. If it is small, also plans and runs it on both back ends, as it is and fused, at two input sizes.
void exercise_graph(const Graph& graph);

// Checks and imports the files, and exercises the graph. Weights that they lack are seeded.
void exercise_files(const ModelFiles& files);

}  // namespace netc::fuzz
