#pragma once

#include <cstdlib>
#include <string>

#include "support/scratch_folder.h"

namespace netc::test {

// While this lives, the user's cache is a new, empty folder, for this process and those that it starts.
class ScratchCache : public ScratchFolder {
 public:
  // NOLINTBEGIN(concurrency-mt-unsafe)
  ScratchCache() {
    if (const char* value = std::getenv(kVariable)) before_ = value;
    setenv(kVariable, path().c_str(), 1);
  }
  ~ScratchCache() { setenv(kVariable, before_.c_str(), 1); }
  // NOLINTEND(concurrency-mt-unsafe)

 private:
  static constexpr const char* kVariable = "XDG_CACHE_HOME";

  std::string before_;
};

}  // namespace netc::test
