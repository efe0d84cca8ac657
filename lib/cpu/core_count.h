#pragma once

namespace netc {

// The physical cores that this process may use, within its affinity and its container's quota. At least 1.
int usable_cores();

}  // namespace netc
