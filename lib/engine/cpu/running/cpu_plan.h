#pragma once

#include <list>
#include <memory>
#include <vector>

#include "cpu/planning/program.h"
#include "cpu/resources.h"

namespace netc::cpu {

// Gives the program its threads and its memory.
std::unique_ptr<Plan> make_plan(Program program, Resources& resources);

// One for each lane, with memory of its own. The lanes have equally many threads, and may run at once. The program must
// have no routines, since those keep to the threads that they were planned for.
std::vector<std::unique_ptr<Plan>> make_plans(Program program, std::list<Resources>& lanes);

}  // namespace netc::cpu
