#include <set>

#include "opencl/running/executable.h"

// The part of Executable that comes before any run.
namespace netc::opencl {

Executable::Executable(Resources& resources, const Memory& memory, std::span<const Call> calls)
    : context_(resources.context),
      memory_(memory),
      storage_(plan_storage(memory, calls, resources.stores_halves())),
      on_device_(memory.buffers.size()),
      on_host_(memory.buffers.size()) {
  upload_constants(resources.packed);
  allocate();
  translating_errors([&] { add_commands(calls); });
  own_on_host_ = on_host_;
  aim_outputs({});
}

void Executable::aim_outputs(std::span<float* const> places) {
  for (std::size_t i = 0; i < places.size(); ++i) {
    const View& output = memory_.outputs[i];
    if (!memory_.is_movable(output)) continue;
    on_host_[output.buffer] = places[i] != nullptr ? Tensor::view({}, places[i]) : own_on_host_[output.buffer];
  }
  outputs_.clear();
  for (const View& output : memory_.outputs) {
    outputs_.push_back(Tensor::view(output.shape, on_host_[output.buffer].data() + output.offset));
  }
}

// Each has one buffer, whatever its shape and however many plans read it. Two on the same host memory would be
// undefined.
void Executable::upload_constants(WeightCache<DeviceBuffer>& cache) {
  for (std::size_t i = 0; i < on_device_.size(); ++i) {
    const Buffer& buffer = memory_.buffers[i];
    on_host_[i] = buffer.constant;
    if (buffer.kind != Buffer::Kind::kConstant || !storage_.homes[i].is_on_device) continue;
    on_device_[i] =
        cache.get(buffer.constant.reshaped({buffer.floats}), "plain", [&] { return context_.upload(buffer.constant); });
  }
}

void Executable::allocate() {
  const auto is_read_input = [&](std::size_t i) {
    return storage_.homes[i].is_on_device && memory_.buffers[i].kind == Buffer::Kind::kInput;
  };
  for (const Index floats : storage_.slot_floats) memory_bytes_ += floats * kFloatBytes;
  for (std::size_t i = 0; i < on_device_.size(); ++i) {
    if (is_read_input(i)) memory_bytes_ += memory_.buffers[i].floats * kFloatBytes;
  }
  context_.require(memory_bytes_, "the net's blobs at this input size");

  std::vector<DeviceBuffer> slots =
      map_each(storage_.slot_floats, [&](const Index floats) { return context_.allocate(floats); });
  for (std::size_t i = 0; i < on_device_.size(); ++i) {
    if (is_read_input(i)) on_device_[i] = context_.allocate(memory_.buffers[i].floats);
    if (const Index slot = storage_.homes[i].slot; slot != Home::kNowhere) on_device_[i] = slots[slot];
  }
}

Executable::Kernel Executable::bind(const Launch& launch) {
  std::string definitions;
  for (const auto& [name, value] : launch.definitions) definitions += fmt::format("#define {} {}\n", name, value);
  for (const NamedOperand* named : launch.operands()) {
    definitions += fmt::format("#define {}_is_half {}\n", named->name, storage_.homes[named->operand.buffer].is_half);
  }
  cl::Kernel kernel = context_.programs().kernel(launch.kernel, definitions);
  const auto largest = static_cast<Index>(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(context_.device()));
  if (largest < launch.group_size) throw GroupTooLarge{largest};

  cl_uint position = 0;
  const auto set_words = [&](const Words& words) {
    kernel.setArg(position++, words.values().size_bytes(), words.values().data());
  };
  for (const Argument& argument : launch.arguments) {
    if (const auto* named = std::get_if<NamedOperand>(&argument)) {
      const Layout& layout = named->operand.layout;
      kernel.setArg(position++, on_device_[named->operand.buffer]->buffer);
      set_words(Words(named->operand.offset, layout.images, layout.height, layout.width, layout.channels,
                      layout.image_stride, layout.row_stride, layout.pixel_stride, layout.channel_stride));
    } else if (const auto* words = std::get_if<Words>(&argument)) {
      set_words(*words);
    } else if (const auto* constant = std::get_if<DeviceBuffer>(&argument)) {
      kernel.setArg(position++, (*constant)->buffer);
    } else if (const auto* local = std::get_if<LocalMemory>(&argument)) {
      kernel.setArg(position++, cl::Local(local->bytes));
    } else {
      if (!fault_flag_) fault_flag_ = context_.allocate(1);
      kernel.setArg(position++, fault_flag_->buffer);
    }
  }
  return {std::move(kernel), &launch};
}

void Executable::add_commands(std::span<const Call> calls) {
  // A call on the host, such as the choice of a detector's boxes, can follow the run's one wait unless a kernel needs
  // its results.
  std::vector<bool> is_put_off(calls.size());
  std::set<BufferId> needed;
  for (Index i = std::ssize(calls) - 1; i >= 0; --i) {
    const auto* call = std::get_if<HostCall>(&calls[i]);
    is_put_off[i] = call != nullptr &&
                    std::ranges::none_of(call->outputs, [&](const View& view) { return needed.contains(view.buffer); });
    if (is_put_off[i]) continue;
    for (const BufferId buffer : buffers_of(calls[i])) needed.insert(buffer);
  }

  for (BufferId i = 0; i < std::ssize(memory_.buffers) && memory_.buffers[i].kind == Buffer::Kind::kInput; ++i) {
    if (on_device_[i]) commands_.emplace_back(Transfer{true, {i, 0, {memory_.buffers[i].floats}}});
  }
  std::vector<Command> last{Wait{}};
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const auto* call = std::get_if<HostCall>(&calls[i]);
    if (call == nullptr) {
      commands_.emplace_back(bind(std::get<Launch>(calls[i])));
      continue;
    }
    for (const std::optional<View>& input : call->inputs) {
      if (input) add_transfer(false, *input);
    }
    if (is_put_off[i]) {
      last.emplace_back(call);
    } else {
      commands_.insert(commands_.end(), {Wait{}, call});
    }
    for (const View& output : call->outputs) {
      mirror(output.buffer);
      if (!is_put_off[i]) add_transfer(true, output);
    }
  }
  for (const View& output : memory_.outputs) add_transfer(false, output);
  commands_.insert(commands_.end(), last.begin(), last.end());
}

void Executable::mirror(BufferId id) {
  const Buffer& buffer = memory_.buffers[id];
  if (buffer.kind != Buffer::Kind::kArena || on_host_[id].has_values()) return;
  on_host_[id] = Tensor::filled({buffer.floats}, 0);  // Memory that was never written still counts as free.
  memory_bytes_ += buffer.floats * kFloatBytes;
}

void Executable::add_transfer(bool is_upload, const View& plain) {
  mirror(plain.buffer);
  if (storage_.homes[plain.buffer].slot != Home::kNowhere && element_count(plain.shape) > 0) {
    commands_.emplace_back(Transfer{is_upload, plain});
  }
}

}  // namespace netc::opencl
