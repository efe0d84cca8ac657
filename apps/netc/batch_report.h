#pragma once

#include <string>
#include <vector>

#include "convert/batch.h"

namespace netc::app {

std::string batch_json(const std::vector<BatchEntry>& entries);

// A test case for each model, in the XML that CI servers show.
std::string batch_junit(const std::vector<BatchEntry>& entries);

}  // namespace netc::app
