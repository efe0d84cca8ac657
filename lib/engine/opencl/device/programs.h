#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/user_cache.h"
#include "opencl/device/bindings.h"
#include "runtime/backend.h"

namespace netc::opencl {

inline constexpr std::string_view kCacheSection = "opencl";

// Builds each variant of a kernel once, and keeps it in the user's cache.
class Programs {
 public:
  Programs(cl::Context context, cl::Device device);

  // Names the device and its driver, with their versions.
  const std::string& identity() const { return identity_; }
  const Builds& builds() const { return builds_; }

  // A new instance of the kernel of cl/<name>.cl, with these lines before its source.
  cl::Kernel kernel(const std::string& name, const std::string& definitions);

  // If any program has been built from source since the last call: calls `launch_all`, and then saves those.
  void settle(const std::function<void()>& launch_all);

 private:
  cl::Program load_or_build(const std::string& name, const std::string& source);

  cl::Context context_;
  cl::Device device_;
  std::string identity_;
  UserCache cache_{kCacheSection};
  std::map<std::string, cl::Program> by_variant_;
  std::vector<std::pair<std::string, cl::Program>> unsaved_;  // With their keys.
  Builds builds_;
};

}  // namespace netc::opencl
