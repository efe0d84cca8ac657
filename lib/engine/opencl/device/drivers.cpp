#include "opencl/device/drivers.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <filesystem>

#include "base/user_cache.h"
#include "opencl/device/programs.h"

namespace netc::opencl {
namespace {

// PoCL builds in the user's cache folder, and offers no device if it cannot write there.
class SpareBuildFolder {
 public:
  // NOLINTBEGIN(concurrency-mt-unsafe)
  SpareBuildFolder() {
    constexpr const char* kVariable = "POCL_CACHE_DIR";
    if (std::getenv(kVariable) != nullptr || UserCache(kCacheSection).is_writable()) return;
    std::error_code ignored;
    std::string pattern = std::filesystem::temp_directory_path(ignored) / "netc-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) return;
    path_ = pattern;
    setenv(kVariable, path_.c_str(), 0);
  }
  // NOLINTEND(concurrency-mt-unsafe)
  SpareBuildFolder(const SpareBuildFolder&) = delete;
  SpareBuildFolder& operator=(const SpareBuildFolder&) = delete;
  ~SpareBuildFolder() {
    std::error_code ignored;
    if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
  }

 private:
  std::filesystem::path path_;
};

bool is_usable(const cl::Device& device) {
  return device.getInfo<CL_DEVICE_AVAILABLE>() != 0 && device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != 0 &&
         device.getInfo<CL_DEVICE_OPENCL_C_VERSION>() >= "OpenCL C 1.2";
}

}  // namespace

std::vector<cl::Device> usable_devices() {
  static const SpareBuildFolder spare;
  std::vector<cl::Platform> platforms;
  cl_uint count = 0;  // The loader calls it an error to have no driver.
  if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0) cl::Platform::get(&platforms);
  std::vector<cl::Device> usable;
  for (const cl::Platform& platform : platforms) {
    try {
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      std::ranges::copy_if(devices, std::back_inserter(usable), is_usable);
    } catch (const cl::Error&) {
      continue;  // A driver without its hardware must not hide the others.
    }
  }
  std::stable_partition(usable.begin(), usable.end(), is_gpu);
  return usable;
}

bool is_gpu(const cl::Device& device) { return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0; }

bool is_host(const cl::Device& device) {
  return !is_gpu(device) && (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
}

std::string describe(const cl::Device& device) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  const char* kind = is_host(device) ? "CPU" : "accelerator";
  return fmt::format("{} ({}, {} compute units, {} MB; {} {})", device.getInfo<CL_DEVICE_NAME>(),
                     is_gpu(device) ? "GPU" : kind, device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
                     device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() / 1'000'000, platform.getInfo<CL_PLATFORM_NAME>(),
                     device.getInfo<CL_DRIVER_VERSION>());
}

Traits traits_of(const cl::Device& device) {
  const std::size_t largest_group =
      std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(), device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()[0]);
  return {.gpu_form = !is_host(device),
          .lanes = std::clamp<Index>(std::bit_floor(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>()), 4, 16),
          .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
          .largest_group = static_cast<Index>(largest_group),
          .local_bytes = static_cast<Index>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()),
          .cache_bytes = static_cast<Index>(device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>()),
          .largest_buffer_bytes = static_cast<Index>(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()),
          .memory_bytes = static_cast<Index>(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>())};
}

void limit_groups(Traits& traits, Index largest_group) {
  constexpr Index kLeastWideGroup = 64;  // Less than these two leaves no tile worth having.
  constexpr Index kLeastWideLocalBytes = 16 << 10;
  traits.largest_group = static_cast<Index>(std::bit_floor(static_cast<std::size_t>(largest_group)));
  if (traits.gpu_form) traits.lanes = 4;
  traits.gpu_form = traits.gpu_form && largest_group >= kLeastWideGroup && traits.local_bytes >= kLeastWideLocalBytes;
}

}  // namespace netc::opencl

#ifdef __SANITIZE_ADDRESS__
// PoCL never frees its compiler.
extern "C" const char* __lsan_default_suppressions() { return "leak:libpocl\nleak:libLLVM\nleak:libclang-cpp\n"; }
extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }
#endif
