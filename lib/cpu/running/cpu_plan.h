#pragma once

#include <memory>

#include "cpu/planning/program.h"
#include "cpu/resources.h"

namespace netc::cpu {

// Gives the program its threads and its memory.
std::unique_ptr<Plan> make_plan(Program program, Resources& resources);

}  // namespace netc::cpu
