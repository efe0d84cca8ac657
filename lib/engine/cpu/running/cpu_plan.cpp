#include "cpu/running/cpu_plan.h"

#include "base/available_memory.h"
#include "cpu/flush_denormals.h"
#include "cpu/running/arena_layout.h"
#include "runtime/stopwatch.h"

namespace netc::cpu {

CpuPlan::CpuPlan(Program program, const Resources& resources) : program_(std::move(program)) {
  const std::vector<Range> runs = find_chains(program_, resources.machine, resources.threads);
  for (const Range& run : runs) {
    if (const auto* call = std::get_if<HostCall>(&program_.calls[run.begin])) {
      steps_.emplace_back(call);
      continue;
    }
    std::vector<const KernelCall*> chained;
    for (Index i = run.begin; i < run.end; ++i) chained.push_back(&std::get<KernelCall>(program_.calls[i]));
    Chain chain(std::move(chained), resources.machine, resources.threads);
    tasks_ = std::max(tasks_, chain.tasks());
    scratch_floats_ = std::max(scratch_floats_, chain.scratch_bytes() / kFloatBytes);
    steps_.emplace_back(std::move(chain));
  }
  layout_ = plan_arena(program_, runs, tasks_);
  require_memory(arena_floats() * kFloatBytes, "the net's blobs at this input size");
}

Addresses CpuPlan::addresses_for(const Run& run) const {
  float* const memory = run.arena.take(arena_floats());
  Addresses addresses{std::vector<float*>(program_.buffers.size()), std::vector<std::byte*>(tasks_)};
  for (std::size_t i = 0; i < program_.buffers.size(); ++i) {
    const Buffer& buffer = program_.buffers[i];
    const Tensor& given = i < run.inputs.size() ? run.inputs[i] : buffer.constant;
    addresses.buffers[i] =
        buffer.kind == Buffer::Kind::kArena ? memory + layout_.offsets[i] : const_cast<float*>(given.data());
  }
  for (std::size_t i = 0; i < run.places.size(); ++i) {
    const View& output = program_.outputs[i];
    if (run.places[i] != nullptr && program_.is_movable(output)) addresses.buffers[output.buffer] = run.places[i];
  }
  for (Index task = 0; task < tasks_; ++task)
    addresses.scratch[task] = reinterpret_cast<std::byte*>(memory + layout_.size + task * scratch_floats_);
  return addresses;
}

std::vector<Tensor> CpuPlan::run(const Run& run) const {
  const FlushDenormals flush;
  const Addresses addresses = addresses_for(run);
  const auto address = [&](BufferId buffer) { return addresses.buffers[buffer]; };
  std::vector<Tensor> outputs = map_each(program_.outputs, [&](const View& plain) {
    return Tensor::view(plain.shape, address(plain.buffer) + plain.offset);
  });
  for (const auto& step : steps_) {
    if (const auto* chain = std::get_if<Chain>(&step)) {
      chain->run(addresses, run.team, run.profile);
      continue;
    }
    const HostCall& call = *std::get<const HostCall*>(step);
    const double seconds = seconds_of([&] { call.run(address, program_.outputs, outputs, run.team); });
    if (run.profile != nullptr) run.profile->emplace_back(call.row).seconds = seconds;
  }
  return outputs;
}

Workload CpuPlan::workload() const {
  Workload workload;
  for (const auto& step : steps_) {
    if (const auto* chain = std::get_if<Chain>(&step)) chain->add_to(workload);
  }
  return workload;
}

}  // namespace netc::cpu
