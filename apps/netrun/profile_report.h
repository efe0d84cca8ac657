#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/json.h"
#include "netc/session.h"

namespace netc::app {

// Each has the layers, and then the sums for each type.
std::string profile_text(const std::vector<LayerTime>& layers);
Json profile_json(const std::vector<LayerTime>& layers);

// The layers end to end, in Chrome's trace format.
std::string profile_trace(const std::vector<LayerTime>& layers, const std::string& device);
std::string profile_csv(const std::vector<LayerTime>& layers);

// Such as "pad + direct 3x3".
std::string kernel_names(const LayerTime& layer);
// The same with each one's share of the time.
std::string kernels_text(const LayerTime& layer);
// A table of the sums for each type.
std::string types_text(const std::vector<LayerTime>& layers);
std::string csv_cell(std::string_view text);

// From 0 to 1.
inline double share_of(double ms, double total) { return total > 0 ? ms / total : 0; }

}  // namespace netc::app
