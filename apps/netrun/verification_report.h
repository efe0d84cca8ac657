#pragma once

#include <string>

#include "common/json.h"
#include "verify/proof.h"

namespace netc::app {

// A line for each check that was made.
std::string proof_text(const Proof& proof);
// A field for each.
Json proof_json(const Proof& proof);

}  // namespace netc::app
