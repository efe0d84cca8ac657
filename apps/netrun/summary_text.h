#pragma once

#include <string>

#include "api/summary.h"
#include "jobs/answer.h"

namespace netc::app {

// A few indented lines.
std::string summary_text(const Summary& summary, bool of_picture);

// One line.
std::string answer_text(const Answer& answer);

}  // namespace netc::app
