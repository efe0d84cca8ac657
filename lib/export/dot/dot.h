#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "inspect/facts.h"

namespace netc {

using LayerMilliseconds = std::map<std::string, double>;  // By name, as JSON spells it.

// Takes what netrun prints with --profile --json, or writes with --trace.
LayerMilliseconds read_profile(const std::filesystem::path& path);

struct DiagramOptions {
  bool fused = false;   // One box for each layer that runs, with those that were fused into it.
  bool across = false;  // From left to right.
  LayerMilliseconds times;
};

// In Graphviz's language. Throws if there are times, and none is for a layer of this net.
std::string diagram_dot(const ModelFacts& facts, const DiagramOptions& options);

}  // namespace netc
