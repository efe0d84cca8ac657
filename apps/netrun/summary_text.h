#pragma once

#include <string>

#include "jobs/jobs.h"

namespace netc::app {

// A few indented lines.
std::string summary_text(const Summary& summary, bool of_image);

// One line.
std::string result_text(const InferenceResult& result);

}  // namespace netc::app
