#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "api/footprint.h"
#include "api/model_data.h"
#include "dot/dot.h"

namespace netc {

struct LayerFacts : LayerCost {
  bool runs = false;                  // Whether it is the main layer of an operation.
  std::optional<LayerId> fused_into;  // If not, the one whose operation does its work, unless it has none to do.
};

struct ModelFacts {
  Model model;                     // As it will run.
  std::vector<LayerFacts> layers;  // One for each of model.layers().
  Index parameters = 0;
  Index multiply_adds = 0;
  Footprint footprint;
};

// Needs no weights. In a fused .netc file, what was folded into a layer's weights has no parameters of its own.
ModelFacts gather_facts(const ModelFiles& files, ModelOptions options);

// Takes what netrun prints with --profile --json, or writes with --trace.
LayerMilliseconds read_profile(const std::filesystem::path& path);

// In a format such as "svg". Any but "dot" takes Graphviz's dot program, and throws if that is missing or fails.
std::string draw_model(const ModelFacts& facts, const DotOptions& options, const std::string& format);

}  // namespace netc
