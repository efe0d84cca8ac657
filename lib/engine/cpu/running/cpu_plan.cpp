#include "cpu/running/cpu_plan.h"

#include "base/available_memory.h"
#include "cpu/flush_denormals.h"
#include "cpu/running/arena.h"
#include "cpu/running/chain.h"
#include "runtime/stopwatch.h"

namespace netc::cpu {
namespace {

// All of a plan that runs do not change.
struct ScheduledProgram : Program {
  ScheduledProgram(Program program, const Resources& resources) : Program(std::move(program)) {
    const std::vector<Range> runs = find_chains(*this, resources.machine, resources.pool.size());
    for (const Range& run : runs) {
      if (const auto* call = std::get_if<ReferenceCall>(&calls[run.begin])) {
        stages.emplace_back(call);
        continue;
      }
      std::vector<const KernelCall*> chained;
      for (Index i = run.begin; i < run.end; ++i) chained.push_back(&std::get<KernelCall>(calls[i]));
      Chain chain(std::move(chained), resources.machine, resources.pool.size());
      tasks = std::max(tasks, chain.tasks());
      scratch_floats = std::max(scratch_floats, chain.scratch_bytes() / kFloatBytes);
      stages.emplace_back(std::move(chain));
    }
    arena = plan_arena(*this, runs, tasks);
  }

  std::vector<std::variant<Chain, const ReferenceCall*>> stages;
  Index tasks = 1;
  Index scratch_floats = 0;  // For each task.
  MemoryPlan arena;
};

class CpuPlan : public Plan {
 public:
  CpuPlan(std::shared_ptr<const ScheduledProgram> program, ThreadPool& pool)
      : program_(std::move(program)), pool_(pool) {
    const MemoryPlan& arena = program_->arena;
    const Index floats = arena.size + program_->tasks * program_->scratch_floats;
    memory_bytes_ = floats * kFloatBytes;
    require_memory(memory_bytes_, "the net's blobs at this input size");
    memory_ = allocate_floats(floats);
    std::fill_n(memory_.get(), floats, 0.0F);  // Memory that was never written still counts as free.
    for (std::size_t i = 0; i < program_->buffers.size(); ++i) {
      const Buffer& buffer = program_->buffers[i];
      const bool in_arena = buffer.kind == Buffer::Kind::kArena;
      addresses_.buffers.push_back(in_arena ? memory_.get() + arena.offsets[i]
                                            : const_cast<float*>(buffer.constant.data()));
    }
    for (Index start = arena.size; std::ssize(addresses_.scratch) < program_->tasks; start += program_->scratch_floats)
      addresses_.scratch.push_back(reinterpret_cast<std::byte*>(memory_.get() + start));
    for (const View& output : program_->outputs) outputs_.push_back(tensor_of(output));
    own_addresses_ = addresses_.buffers;
  }

  std::span<const Tensor> run(std::span<const Tensor> inputs, Profile* profile) override {
    const FlushDenormals flush;
    for (std::size_t i = 0; i < inputs.size(); ++i) addresses_.buffers[i] = const_cast<float*>(inputs[i].data());
    for (const auto& stage : program_->stages) {
      if (const auto* chain = std::get_if<Chain>(&stage)) {
        chain->run(addresses_, pool_, profile);
        continue;
      }
      const ReferenceCall& call = *std::get<const ReferenceCall*>(stage);
      const double seconds = seconds_of(
          [&] { call.run([&](BufferId buffer) { return addresses_.buffers[buffer]; }, program_->outputs, outputs_); });
      if (profile != nullptr) profile->emplace_back(call.row).seconds = seconds;
    }
    return outputs_;
  }

  void aim_outputs(std::span<float* const> places) override {
    bool moved = false;
    for (std::size_t i = 0; i < places.size(); ++i) {
      const View& output = program_->outputs[i];
      if (!program_->is_movable(output)) continue;
      float* wanted = places[i] != nullptr ? places[i] : own_addresses_[output.buffer];
      moved |= std::exchange(addresses_.buffers[output.buffer], wanted) != wanted;
    }
    for (std::size_t i = 0; moved && i < outputs_.size(); ++i) outputs_[i] = tensor_of(program_->outputs[i]);
  }

  Index memory_bytes() const override { return memory_bytes_; }

 private:
  Tensor tensor_of(const View& plain) const {
    return Tensor::view(plain.shape, addresses_.buffers[plain.buffer] + plain.offset);
  }

  std::shared_ptr<const ScheduledProgram> program_;
  ThreadPool& pool_;
  std::shared_ptr<float> memory_;
  Index memory_bytes_ = 0;
  Addresses addresses_;
  std::vector<float*> own_addresses_;  // Of the buffers, while no output is aimed elsewhere.
  std::vector<Tensor> outputs_;
};

}  // namespace

std::unique_ptr<Plan> make_plan(Program program, Resources& resources) {
  return std::make_unique<CpuPlan>(std::make_shared<ScheduledProgram>(std::move(program), resources), resources.pool);
}

std::vector<std::unique_ptr<Plan>> make_plans(Program program, std::list<Resources>& lanes) {
  const auto scheduled = std::make_shared<ScheduledProgram>(std::move(program), lanes.front());
  std::vector<std::unique_ptr<Plan>> plans;
  for (Resources& lane : lanes) plans.push_back(std::make_unique<CpuPlan>(scheduled, lane.pool));
  return plans;
}

}  // namespace netc::cpu
