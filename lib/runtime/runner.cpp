#include "runtime/runner.h"

#include <algorithm>

#include "graph/uses.h"
#include "passes/fold_constants.h"

namespace netc {
namespace {

// Plans for other sizes are kept, within these bounds, since an image pyramid comes back to each.
constexpr std::size_t kMostIdlePlans = 31;
constexpr Index kMostIdleBytes = 256 << 20;

}  // namespace

Runner::Runner(Graph graph, std::shared_ptr<Backend> backend) : backend_(std::move(backend)) {
  fold_constants(graph);
  remove_unused(graph);
  for (const Stage& stage : split_into_stages(graph)) {
    stages_.push_back({stage, stage.graph});
    backend_->adapt(stages_.back().adapted);
  }
  for (const Port& output : graph.outputs) output_ids_.push_back(output.value);
  values_.resize(graph.values.size());
  outputs_.resize(output_ids_.size());
}

Runner::Runner(const Runner& other, std::shared_ptr<Backend> backend)
    : backend_(std::move(backend)),
      output_ids_(other.output_ids_),
      values_(other.values_.size()),
      outputs_(other.outputs_.size()) {
  for (const PlannedStage& stage : other.stages_) stages_.push_back({static_cast<const Stage&>(stage), stage.adapted});
}

void Runner::prepare(std::span<const Shape> shapes) {
  std::vector<Tensor> inputs(shapes.size());
  std::ranges::transform(shapes, inputs.begin(), Tensor::shape_only);
  plan_for(stages_.front(), inputs);
}

std::span<const Tensor> Runner::run(std::span<const Tensor> inputs, Profile* profile) {
  for (PlannedStage& stage : stages_) {
    if (&stage != &stages_.front()) {
      stage.arguments.resize(stage.inputs.size());
      for (std::size_t i = 0; i < stage.inputs.size(); ++i) stage.arguments[i] = values_[stage.inputs[i]];
      inputs = stage.arguments;
    }
    const std::span<const Tensor> results = plan_for(stage, inputs).run(inputs, profile);
    for (std::size_t i = 0; i < results.size(); ++i) values_[stage.outputs[i]] = results[i];
  }
  for (std::size_t i = 0; i < outputs_.size(); ++i) outputs_[i] = values_[output_ids_[i]];
  return outputs_;
}

Plan& Runner::plan_for(PlannedStage& stage, std::span<const Tensor> inputs) {
  if (inputs.size() != stage.inputs.size()) {
    fail(ErrorKind::kInput, "the net takes {} inputs, but got {}", stage.inputs.size(), inputs.size());
  }
  std::list<SizedPlan>& plans = stage.plans;
  const auto fits = [&](const SizedPlan& each) {
    return std::ranges::equal(each.shapes, inputs, {}, {}, &Tensor::shape);
  };
  if (const auto known = std::ranges::find_if(plans, fits); known != plans.end()) {
    plans.splice(plans.begin(), plans, known);
    return *known->plan;
  }

  Index idle_bytes = 0;
  std::size_t idle_plans = 0;
  plans.remove_if([&](const SizedPlan& each) {
    idle_bytes += each.plan->memory_bytes();
    return ++idle_plans > kMostIdlePlans || idle_bytes > kMostIdleBytes;
  });
  std::vector<Shape> shapes(inputs.size());
  std::ranges::transform(inputs, shapes.begin(), &Tensor::shape);
  resize_inputs(stage.graph, shapes);  // The adapted graph may take sizes that the user's layers do not.
  Graph sized = stage.adapted;
  resize_inputs(sized, shapes);
  fold_sized_constants(sized);
  remove_unused(sized);
  plans.push_front({std::move(shapes), backend_->plan(std::move(sized))});
  return *plans.front().plan;
}

}  // namespace netc
