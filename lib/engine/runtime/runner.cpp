#include "runtime/runner.h"

#include <algorithm>
#include <map>
#include <memory_resource>

#include "graph/uses.h"
#include "passes/fold_constants.h"

namespace netc {
namespace {

// Plans for other sizes are kept, within these bounds, since an image pyramid comes back to each.
constexpr std::size_t kMostIdlePlans = 31;
constexpr Index kMostIdleBytes = 256 << 20;

// Parts of memory, which join where they overlap.
class Extents {
 public:
  bool overlaps(std::span<const float> part) const {
    const auto next = starts_.upper_bound(part.data());
    return !part.empty() && next != starts_.end() && std::less<>()(next->second, part.data() + part.size());
  }

  void add(std::span<const float> part) {
    if (part.empty()) return;
    const float* start = part.data();
    const float* end = start + part.size();
    for (auto next = starts_.upper_bound(start); next != starts_.end() && std::less<>()(next->second, end);) {
      start = std::min(start, next->second, std::less<>());
      end = std::max(end, next->first, std::less<>());
      next = starts_.erase(next);
    }
    starts_.emplace(end, start);
  }

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::map<const float*, const float*> starts_{&memory_};  // By their ends.
};

// A view of the part of an output's buffer that it can fill, which joins the `taken`, and may share nothing with them.
Tensor place_in(std::span<float> buffer, std::size_t output, const Shape& shape, Extents& taken) {
  const Index count = element_count(shape);
  if (std::ssize(buffer) < count) {
    fail(ErrorKind::kInput, "output {} can be {}, but its buffer has room for only {} values", output, to_string(shape),
         buffer.size());
  }
  if (taken.overlaps(buffer.first(count)))
    fail(ErrorKind::kInput, "the buffer of output {} overlaps another output's; give each its own", output);
  taken.add(buffer.first(count));
  return Tensor::view(shape, buffer.data());
}

}  // namespace

Runner::Runner(Graph graph, std::shared_ptr<Backend> backend)
    : backend_(std::move(backend)), net_(adapt(std::move(graph), *backend_)) {}

Runner::Runner(const Runner& other, std::shared_ptr<Backend> backend)
    : backend_(std::move(backend)), net_(other.net_) {}

std::shared_ptr<const Runner::Net> Runner::adapt(Graph graph, const Backend& backend) {
  fold_constants(graph);
  remove_unused(graph);
  auto net = std::make_shared<Net>();
  net->value_count = graph.values.size();
  for (const Port& output : graph.outputs) net->output_ids.push_back(output.value);
  for (Stage& split : split_into_stages(graph)) {
    AdaptedStage& stage = net->stages.emplace_back(AdaptedStage{std::move(split)});
    stage.adapted = stage.graph;
    backend.adapt(stage.adapted);
    for (std::size_t i = 0; i < net->output_ids.size(); ++i) {
      const auto [first, last] = std::equal_range(stage.outputs.begin(), stage.outputs.end(), net->output_ids[i]);
      if (first != last) stage.ports.emplace_back(i, first - stage.outputs.begin());
    }
  }
  return net;
}

void Runner::prepare(std::span<const Shape> shapes) {
  std::vector<Tensor> inputs(shapes.size());
  std::ranges::transform(shapes, inputs.begin(), Tensor::shape_only);
  plan_for(0, inputs);
}

std::span<const Tensor> Runner::run(std::span<const Tensor> inputs, Profile* profile) {
  run_stages(inputs, profile, [](std::size_t, const Shape&) { return nullptr; });
  for (std::size_t i = 0; i < outputs_.size(); ++i) outputs_[i] = values_[net_->output_ids[i]];
  return outputs_;
}

std::vector<Tensor> Runner::deliver(std::span<const Tensor> inputs, std::span<const std::span<float>> buffers) {
  std::vector<Tensor> results(outputs_.size());
  Extents read;
  Extents written;
  for (const Tensor& input : inputs) {
    if (!buffers.empty() && input.has_values()) read.add(input.values());
  }
  const auto place = [&](std::size_t i, const Shape& shape) {
    results[i] = buffers.empty() ? Tensor::uninitialized(shape) : place_in(buffers[i], i, shape, written);
    return read.overlaps(results[i].values()) ? nullptr : results[i].writable().data();
  };
  run_stages(inputs, nullptr, std::ref(place));
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Tensor& made = values_[net_->output_ids[i]];
    Tensor& result = results[i];
    if (made.data() != result.data()) std::ranges::copy(made.values(), result.writable().begin());
    if (made.shape() != result.shape())
      result = Tensor::view(made.shape(), result.data(), std::make_shared<Tensor>(result));
  }
  return results;
}

void Runner::run_stages(std::span<const Tensor> inputs, Profile* profile, const Placing& place) {
  for (std::size_t index = 0; index < plans_.size(); ++index) {
    const AdaptedStage& stage = net_->stages[index];
    if (index > 0) {
      arguments_.resize(stage.inputs.size());
      for (std::size_t i = 0; i < stage.inputs.size(); ++i) arguments_[i] = values_[stage.inputs[i]];
      inputs = arguments_;
    }
    const SizedPlan& sized = plan_for(index, inputs);
    places_.assign(stage.outputs.size(), nullptr);
    for (const auto& [output, own] : stage.ports) places_[own] = place(output, sized.output_shapes[own]);
    sized.plan->aim_outputs(places_);
    const std::span<const Tensor> results = sized.plan->run(inputs, profile);
    for (std::size_t i = 0; i < results.size(); ++i) values_[stage.outputs[i]] = results[i];
  }
}

Runner::SizedPlan& Runner::plan_for(std::size_t index, std::span<const Tensor> inputs) {
  const AdaptedStage& stage = net_->stages[index];
  if (inputs.size() != stage.inputs.size()) {
    fail(ErrorKind::kInput, "the net takes {} inputs, but got {}", stage.inputs.size(), inputs.size());
  }
  std::list<SizedPlan>& plans = plans_[index];
  const auto fits = [&](const SizedPlan& each) {
    return std::ranges::equal(each.shapes, inputs, {}, {}, &Tensor::shape);
  };
  if (const auto known = std::ranges::find_if(plans, fits); known != plans.end()) {
    plans.splice(plans.begin(), plans, known);
    return *known;
  }

  Index idle_bytes = 0;
  std::size_t idle_plans = 0;
  plans.remove_if([&](const SizedPlan& each) {
    idle_bytes += each.plan->memory_bytes();
    return ++idle_plans > kMostIdlePlans || idle_bytes > kMostIdleBytes;
  });
  std::vector<Shape> shapes(inputs.size());
  std::ranges::transform(inputs, shapes.begin(), &Tensor::shape);
  shapes_at(stage.graph, shapes);  // The adapted graph may take sizes that the user's layers do not.
  try {
    plans.push_front(make_plan(stage.adapted, shapes));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kDevice) throw;
    // Other sizes may have taken the memory. Only the plans of earlier stages are in use.
    for (std::list<SizedPlan>& idle : std::span(plans_).subspan(index)) idle.clear();
    backend_->free_unused_weights();
    plans.push_front(make_plan(stage.adapted, shapes));
  }
  backend_->free_unused_weights();  // Only now, so that the new plan could take over those of the evicted.
  return plans.front();
}

Runner::SizedPlan Runner::make_plan(Graph graph, const std::vector<Shape>& shapes) const {
  resize_inputs(graph, shapes);
  fold_sized_constants(graph);
  std::vector<Shape> output_shapes;
  for (const Port& output : graph.outputs) output_shapes.push_back(graph.shape(output.value));
  return {shapes, std::move(output_shapes), backend_->plan(std::move(graph))};
}

}  // namespace netc
