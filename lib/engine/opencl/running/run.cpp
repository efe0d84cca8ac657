#include <set>

#include "opencl/running/executable.h"
#include "opencl/running/stopwatch.h"
#include "runtime/stopwatch.h"

namespace netc::opencl {
namespace {

double seconds_between(const cl::Event& first, const cl::Event& last) {
  return 1e-9 * static_cast<double>(last.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                    first.getProfilingInfo<CL_PROFILING_COMMAND_START>());
}

// With values that are ordinary and not zero, whether read as floats or as halves. Oclgrind would take a buffer that
// clEnqueueFillBuffer fills for uninitialised.
void fill(const cl::CommandQueue& queue, const cl::Buffer& buffer) {
  const std::vector<cl_uint> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(cl_uint), 0x3C003C00);
  queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(cl_uint), values.data());
}

// However the work ends, the device is then done with the host's memory.
template <class Work>
auto draining(const cl::CommandQueue& queue, const Work& work) {
  try {
    return translating_errors(work);
  } catch (...) {
    clFinish(queue());
    throw;
  }
}

}  // namespace

void Executable::enqueue(const cl::CommandQueue& queue, const Kernel& kernel, cl::Event* event) {
  const Launch& launch = *kernel.launch;
  queue.enqueueNDRangeKernel(kernel.kernel, cl::NullRange, cl::NDRange(launch.groups * launch.group_size),
                             cl::NDRange(launch.group_size), nullptr, event);
}

void Executable::enqueue(const cl::CommandQueue& queue, const Transfer& transfer, cl::Event* event) const {
  const View& plain = transfer.plain;
  const cl::Buffer& buffer = on_device_[plain.buffer]->buffer;
  float* host = const_cast<float*>(on_host_[plain.buffer].data()) + plain.offset;
  const Index bytes = element_count(plain.shape) * kFloatBytes;
  if (transfer.is_upload) {
    queue.enqueueWriteBuffer(buffer, CL_FALSE, plain.offset * kFloatBytes, bytes, host, nullptr, event);
  } else {
    queue.enqueueReadBuffer(buffer, CL_FALSE, plain.offset * kFloatBytes, bytes, host, nullptr, event);
  }
}

bool Executable::run(std::span<const Tensor> inputs, Profile* profile) {
  for (std::size_t i = 0; i < inputs.size(); ++i) on_host_[i] = Tensor::view({}, inputs[i].data());
  const cl::CommandQueue& queue = context_.queue(profile != nullptr);
  return draining(queue, [&] { return run_commands(queue, profile); });
}

bool Executable::run_commands(const cl::CommandQueue& queue, Profile* profile) {
  std::vector<cl::Event> events;
  std::vector<std::size_t> rows;  // Of the events, in the profile.
  const auto event_for = [&](const ProfileRow& row) {
    if (profile != nullptr) {
      rows.push_back(profile->size());
      profile->push_back(row);
    }
    return &events.emplace_back();
  };
  if (fault_flag_) queue.enqueueFillBuffer(fault_flag_->buffer, cl_int{0}, 0, sizeof(cl_int));
  for (const Command& command : commands_) {
    if (const auto* kernel = std::get_if<Kernel>(&command)) {
      enqueue(queue, *kernel, event_for(kernel->launch->row));
    } else if (const auto* transfer = std::get_if<Transfer>(&command)) {
      const char* name = transfer->is_upload ? kUpload : kDownload;
      enqueue(queue, *transfer, event_for({{}, name, transfer->plain.shape}));
    } else if (const auto* call = std::get_if<const HostCall*>(&command)) {
      const auto address = [&](BufferId buffer) { return const_cast<float*>(on_host_[buffer].data()); };
      const double seconds = seconds_of([&] { (*call)->run(address, memory_.outputs, outputs_, {}); });
      if (profile != nullptr) profile->emplace_back((*call)->row).seconds = seconds;
    } else {
      cl_int fault = 0;
      if (fault_flag_) queue.enqueueReadBuffer(fault_flag_->buffer, CL_TRUE, 0, sizeof(fault), &fault);
      queue.finish();
      if (!events.empty()) cl::WaitForEvents(events);  // Only its event tells of a command that the device aborted.
      if (fault != 0) return false;
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) (*profile)[rows[i]].seconds = seconds_between(events[i], events[i]);
  return true;
}

double Executable::rehearse() {
  const cl::CommandQueue& queue = context_.queue(true);
  return draining(queue, [&] {
    if (fault_flag_) fill(queue, fault_flag_->buffer);
    std::set<BufferId> seen;
    for (const Command& command : commands_) {
      const auto* kernel = std::get_if<Kernel>(&command);
      if (kernel == nullptr) continue;
      for (const NamedOperand* named : kernel->launch->operands()) {
        const BufferId buffer = named->operand.buffer;
        const bool is_unset = seen.insert(buffer).second && memory_.buffers[buffer].kind != Buffer::Kind::kConstant;
        if (is_unset && !named->written) fill(queue, on_device_[buffer]->buffer);
      }
    }
    std::vector<cl::Event> events;
    for (const Command& command : commands_) {
      if (const auto* kernel = std::get_if<Kernel>(&command)) enqueue(queue, *kernel, &events.emplace_back());
    }
    queue.finish();
    return events.empty() ? 0 : seconds_between(events.front(), events.back());
  });
}

double time_launches(Resources& resources, const Memory& memory, const std::vector<Call>& calls, Index bytes_to_evict) {
  constexpr int kRounds = 7;
  Context& context = resources.context;
  const DeviceBuffer ballast = bytes_to_evict > 0 ? context.allocate(bytes_to_evict / kFloatBytes) : nullptr;

  Executable executable(resources, memory, calls);
  context.programs().settle([&] { executable.rehearse(); });
  std::array<double, kRounds> seconds{};
  for (double& each : seconds) {
    if (ballast) {
      translating_errors([&] {
        context.queue(true).enqueueFillBuffer(ballast->buffer, cl_int{0}, 0, ballast->buffer.getInfo<CL_MEM_SIZE>());
      });
    }
    each = executable.rehearse();
  }
  std::ranges::sort(seconds);
  return seconds[kRounds / 2];
}

}  // namespace netc::opencl
