#pragma once

#include <string_view>

#include "base/shape.h"

namespace netc {

// The bytes that the process can still fill: the least that the machine, its container and its own limit leave.
Index available_memory();

// Throws if so many bytes are past that. Linux would grant them, and then kill the process for using them.
// `what` is the subject of "need", such as "its weights".
void require_memory(Index bytes, std::string_view what);

}  // namespace netc
