#pragma once

#include <string>
#include <vector>

#include "netc/session.h"
#include "runtime/backend.h"

namespace netc {

// Sums the rows by their main layer, in the order in which the layers start.
// Rows without one count as "(copy)", "(upload)" or "(download)".
std::vector<LayerTime> times_by_layer(const Profile& rows, const std::vector<SourceLayer>& layers);

struct TypeTime {
  std::string type;
  Index layers = 0;
  Index multiply_adds = 0;
  double ms = 0;
};

// The slowest first.
std::vector<TypeTime> times_by_type(const std::vector<LayerTime>& layers);

enum class LayerOrder { kRun, kTime, kName, kType };

// By time, the slowest is first. Equals stay in their order.
void sort_layers(std::vector<LayerTime>& layers, LayerOrder order);

}  // namespace netc
