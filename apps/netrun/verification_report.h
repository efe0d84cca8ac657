#pragma once

#include <string>

#include "common/json.h"
#include "verify/verifier.h"

namespace netc::app {

// A line for each check that was made.
std::string verification_text(const VerifyReport& report);
// A field for each.
Json verification_json(const VerifyReport& report);

}  // namespace netc::app
