#pragma once

#include <variant>
#include <vector>

#include "opencl/device/context.h"
#include "opencl/running/storage.h"

namespace netc::opencl {

// Thrown when a kernel, once built, takes smaller work-groups than its device does.
struct GroupTooLarge {
  Index largest = 0;
};

// Calls with their memory and their built kernels, as commands for a queue. It refers to the memory and the calls.
class Executable {
 public:
  Executable(Resources& resources, const Memory& memory, std::span<const Call> calls);

  // False if a kernel met an index that is out of range.
  bool run(std::span<const Tensor> inputs, Profile* profile);
  std::span<Tensor> outputs() { return outputs_; }
  // From now on, outputs go to these places, as in Run.
  void aim_outputs(std::span<float* const> places);

  // Launches the kernels on made-up values, and gives the device's seconds from the first one's start to the last's
  // end.
  double rehearse();

  Index memory_bytes() const { return memory_bytes_; }

 private:
  struct Kernel {
    cl::Kernel kernel;
    const Launch* launch;
  };
  struct Transfer {
    bool is_upload;
    View plain;
  };
  struct Wait {};
  using Command = std::variant<Kernel, Transfer, Wait, const HostCall*>;

  void allocate();
  void upload_constants(WeightCache<DeviceBuffer>& cache);
  Kernel bind(const Launch& launch);
  void add_commands(std::span<const Call> calls);
  // Gives the buffer memory on the host too.
  void mirror(BufferId id);
  void add_transfer(bool is_upload, const View& plain);
  static void enqueue(const cl::CommandQueue& queue, const Kernel& kernel, cl::Event* event);
  void enqueue(const cl::CommandQueue& queue, const Transfer& transfer, cl::Event* event) const;
  bool run_commands(const cl::CommandQueue& queue, Profile* profile);

  Context& context_;
  const Memory& memory_;
  StoragePlan storage_;
  std::vector<DeviceBuffer> on_device_;  // By buffer, as is the next.
  std::vector<Tensor> on_host_;
  std::vector<Tensor> own_on_host_;  // While no output is aimed elsewhere.
  DeviceBuffer fault_flag_;
  std::vector<Command> commands_;
  std::vector<Tensor> outputs_;
  Index memory_bytes_ = 0;
};

}  // namespace netc::opencl
