#pragma once

#include <string>

#include "netc/pictures/answer.h"
#include "netc/summary.h"

namespace netc::app {

// A few indented lines.
std::string summary_text(const Summary& summary, bool of_picture);

// One line.
std::string answer_text(const Answer& answer);

}  // namespace netc::app
