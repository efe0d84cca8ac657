#pragma once

#include <memory>

#include "opencl/device/programs.h"
#include "opencl/resources.h"

namespace netc::opencl {

struct Allocation {
  Tensor host;  // The memory itself, if the device is this processor.
  cl::Buffer buffer;
};

// One device's queues, memory and programs. It outlives its buffers.
class Context {
 public:
  Context(const cl::Device& device, Traits traits);

  const cl::Device& device() const { return device_; }
  Programs& programs() { return programs_; }
  const Builds& builds() const { return programs_.builds(); }
  // In order. Only one is in use at a time.
  const cl::CommandQueue& queue(bool timed) const { return timed ? timed_queue_ : queue_; }

  // Throws if so many more bytes are past the device's memory. `what` is the subject of "need".
  void require(Index bytes, std::string_view what) const;
  DeviceBuffer allocate(Index floats);
  DeviceBuffer upload(const Tensor& tensor);

 private:
  DeviceBuffer create(Index floats, cl_mem_flags flags, const Tensor& values);

  cl::Device device_;
  Traits traits_;
  bool is_host_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::CommandQueue timed_queue_;
  Programs programs_;
  Index used_bytes_ = 0;
};

}  // namespace netc::opencl
