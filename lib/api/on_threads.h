#pragma once

#include <functional>

#include "base/shape.h"

namespace netc {

// Calls `work` on this thread and on others, `count` in all or as many as the process may start. So each call must go
// on until nothing is left to do. Waits for all, and throws what one threw.
void on_threads(Index count, const std::function<void()>& work);

}  // namespace netc
