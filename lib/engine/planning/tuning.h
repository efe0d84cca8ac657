#pragma once

#include <algorithm>
#include <vector>

// The rules of tuning on any device. Each back end ranks a convolution's algorithms by estimate, and times them in its
// own way.
namespace netc {

// An algorithm whose estimate is over so many times the best is not worth timing. No estimate is that far out.
inline constexpr double kHopelessRatio = 3;

// The rank of the algorithm to keep, from the time of each. The first stays unless another gains more than noise could.
inline std::size_t fastest_rank(std::vector<double> seconds) {
  constexpr double kLeastGain = 1.03;
  seconds[0] /= kLeastGain;
  return std::ranges::min_element(seconds) - seconds.begin();
}

}  // namespace netc
