#include "api/on_threads.h"

#include <future>
#include <system_error>
#include <vector>

namespace netc {

void on_threads(Index count, const std::function<void()>& work) {
  std::vector<std::future<void>> others;
  for (Index thread = 1; thread < count; ++thread) {
    try {
      others.push_back(std::async(std::launch::async, work));
    } catch (const std::system_error&) {
      break;
    }
  }
  work();
  for (auto& other : others) other.get();
}

}  // namespace netc
