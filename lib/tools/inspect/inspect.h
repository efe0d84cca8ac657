#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/footprint.h"
#include "api/model_data.h"

namespace netc {

// One of the user's layers, at the declared input size.
struct LayerFacts {
  std::vector<Shape> shapes;  // Of its outputs. Empty where no wanted output needs it.
  Index parameters = 0;       // Weights that layers share count for the first.
  Index multiply_adds = 0;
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

}  // namespace netc
