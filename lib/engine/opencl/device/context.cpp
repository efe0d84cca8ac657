#include "opencl/device/context.h"

#include "base/available_memory.h"
#include "base/memory.h"
#include "opencl/device/drivers.h"
#include "planning/layout.h"

namespace netc::opencl {
namespace {

constexpr double kMegabyte = 1e6;

double megabytes(Index bytes) { return static_cast<double>(bytes) / kMegabyte; }

}  // namespace

Context::Context(const cl::Device& device, Traits traits)
    : device_(device),
      traits_(std::move(traits)),
      is_host_(is_host(device)),
      context_(device),
      queue_(context_, device),
      timed_queue_(context_, device, CL_QUEUE_PROFILING_ENABLE),
      programs_(context_, device) {}

void Context::require(Index bytes, std::string_view what) const {
  if (bytes > traits_.memory_bytes - used_bytes_) {
    fail(ErrorKind::kDevice, "{} need {:.1f} MB of the device's memory, and only {:.1f} MB are left", what,
         megabytes(bytes), megabytes(traits_.memory_bytes - used_bytes_));
  }
  if (is_host_) require_memory(bytes, what);
}

DeviceBuffer Context::allocate(Index floats) {
  if (!is_host_) return create(floats, CL_MEM_READ_WRITE, {});
  // Our own memory is on huge pages, and the driver's is not.
  return create(floats, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, Tensor::uninitialized({floats}));
}

DeviceBuffer Context::upload(const Tensor& tensor) {
  require(tensor.size() * kFloatBytes, "the weights");
  const bool in_place = is_host_ && reinterpret_cast<std::uintptr_t>(tensor.data()) % kAlignmentBytes == 0;
  return create(tensor.size(), CL_MEM_READ_ONLY | (in_place ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR), tensor);
}

DeviceBuffer Context::create(Index floats, cl_mem_flags flags, const Tensor& values) {
  const Index bytes = floats * kFloatBytes;
  if (bytes > traits_.largest_buffer_bytes) {
    fail(ErrorKind::kDevice,
         "a blob or a layer's weights take {:.1f} MB, and the device's largest buffer is {:.1f} MB; use a smaller "
         "input or batch, or another device",
         megabytes(bytes), megabytes(traits_.largest_buffer_bytes));
  }
  cl::Buffer buffer =
      translating_errors([&] { return cl::Buffer(context_, flags, bytes, const_cast<float*>(values.data())); });
  used_bytes_ += bytes;
  return {new Allocation{(flags & CL_MEM_USE_HOST_PTR) != 0 ? values : Tensor(), std::move(buffer)},
          [this, bytes](const Allocation* allocation) {
            used_bytes_ -= bytes;
            delete allocation;
          }};
}

DeviceBuffer upload(Context& context, const Tensor& tensor) { return context.upload(tensor); }

}  // namespace netc::opencl
