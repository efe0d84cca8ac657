#include "opencl/planning/planner.h"

namespace netc::opencl {
namespace {

constexpr std::array<const char*, 3> kSlots = {"a", "b", "c"};

bool is_slow_to_build(Function function) {
  return (function >= Function::kSigmoid && function <= Function::kCos) || function >= Function::kRemainder;
}

// How many of the steps one launch takes.
std::size_t launch_length(std::span<const Step> steps, std::optional<Function>& slow) {
  std::size_t count = 0;
  for (; count < std::min(steps.size(), kSlots.size()); ++count) {
    const Function function = steps[count].function;
    if (!is_slow_to_build(function)) continue;
    if (slow && slow != function) break;
    slow = function;
  }
  return count;
}

}  // namespace

void Planner::emit_steps(const Steps& steps, std::vector<Operand> inputs, const Operand& output) {
  constexpr Index kRun = 4;  // So many pixels share the cost of telling the steps apart.
  Operand value = inputs[0];
  auto operand = inputs.begin() + 1;
  for (std::span<const Step> rest = steps; !rest.empty(); value = output) {
    std::optional<Function> slow;
    const std::size_t count = launch_length(rest, slow);
    const Index run = traits().gpu_form || slow || output.layout.width < kRun ? 1 : kRun;
    Launch launch = start("steps");
    int number = 0;
    for (const std::string_view name : names(Function{})) launch.define(fmt::format("FUNCTION_{}", name), number++);
    launch.define("SLOW_FUNCTION", slow ? static_cast<int>(*slow) : -1).define("RUN", run).reads("x", value);
    bool may_grow =
        slow == Function::kExp || slow == Function::kPow || slow == Function::kPower;  // Past the range of a half.
    for (std::size_t i = 0; i < kSlots.size(); ++i) {
      const Step step = i < count ? rest[i] : Step{};
      const Operand& other = step.has_operand() ? *operand++ : value;
      launch.with(Words(i < count ? static_cast<int>(step.function) : -1, step.alpha, step.beta))
          .reads(kSlots[i], other);
      may_grow = may_grow || (step.function == Function::kMul && other == value);
    }
    launch.writes("y", output, may_grow ? Storage::kFloat : Storage::kAsInput);
    emit(launch, launch.grid_over(output.layout, run), "elementwise");
    rest = rest.subspan(count);
  }
}

}  // namespace netc::opencl
