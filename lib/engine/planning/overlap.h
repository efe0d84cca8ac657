#pragma once

#include <algorithm>

namespace netc {

// The time of both together. Fetching mostly hides behind the arithmetic, or that behind it.
inline double overlapped(double work, double fetching) {
  return std::max(work, fetching) + 0.25 * std::min(work, fetching);
}

}  // namespace netc
