#include "opencl/device/programs.h"

#include <algorithm>

#include "base/bytes.h"
#include "opencl/device/source.h"
#include "runtime/stopwatch.h"

namespace netc::opencl {
namespace {

// Only what the standard defines. Without -w, some drivers print warnings on the user's terminal.
constexpr const char* kOptions = "-cl-std=CL1.2 -cl-denorms-are-zero -w";

}  // namespace

Programs::Programs(cl::Context context, cl::Device device) : context_(std::move(context)), device_(std::move(device)) {
  const cl::Platform platform(device_.getInfo<CL_DEVICE_PLATFORM>());
  identity_ = fmt::format("{}\n{}\n{}\n{}\n{}\n", platform.getInfo<CL_PLATFORM_VERSION>(),
                          device_.getInfo<CL_DEVICE_VENDOR>(), device_.getInfo<CL_DEVICE_NAME>(),
                          device_.getInfo<CL_DEVICE_VERSION>(), device_.getInfo<CL_DRIVER_VERSION>());
}

cl::Kernel Programs::kernel(const std::string& name, const std::string& definitions) {
  cl::Program& program = by_variant_[definitions + name];
  if (program() == nullptr) {
    builds_.seconds += seconds_of([&] { program = load_or_build(name, definitions + kernel_source(name)); });
  }
  return {program, name.c_str()};
}

cl::Program Programs::load_or_build(const std::string& name, const std::string& source) {
  std::string key = fmt::format("{}{}\n{}", identity_, kOptions, source);
  if (const std::optional<std::string> binary = cache_.find(key)) {
    try {
      cl::Program program(context_, {device_}, {{binary->begin(), binary->end()}});
      program.build(kOptions);
      ++builds_.from_cache;
      return program;
    } catch (const cl::Error&) {  // NOLINT(bugprone-empty-catch): a binary that the driver refuses is built again.
    }
  }
  cl::Program program(context_, source);
  try {
    program.build(kOptions);
  } catch (const cl::BuildError&) {
    std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_).substr(0, 1000);
    std::ranges::replace(log, '\n', ' ');
    fail(ErrorKind::kDevice, "the OpenCL driver could not build the kernel '{}': {}", name,
         log.empty() ? "it gave no reason; its compiler's libraries may be missing" : log);
  }
  ++builds_.from_source;
  unsaved_.emplace_back(std::move(key), program);
  return program;
}

void Programs::settle(const std::function<void()>& launch_all) {
  if (unsaved_.empty()) return;
  builds_.seconds += seconds_of([&] {
    launch_all();
    if (!cache_.is_writable()) return;  // Asking for a binary can take as long as building it.
    for (const auto& entry : unsaved_) {
      const auto binaries = translating_errors([&] { return entry.second.getInfo<CL_PROGRAM_BINARIES>(); });
      if (!binaries[0].empty()) cache_.store(entry.first, bytes_of(std::span(binaries[0])));
    }
  });
  unsaved_.clear();
}

}  // namespace netc::opencl
