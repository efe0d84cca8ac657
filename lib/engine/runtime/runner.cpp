#include "runtime/runner.h"

#include <algorithm>
#include <map>
#include <memory_resource>

#include "executor/pool.h"
#include "graph/ports.h"
#include "graph/uses.h"
#include "passes/fold_constants.h"

namespace netc {
namespace {

// Plans for other sizes are kept, within these bounds, since an image pyramid comes back to each. The bytes are
// those of their runs, which a device's plans hold, and which bound the tables of the CPU's.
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

Runner::Runner(Graph graph, std::shared_ptr<Backend> backend) : backend_(std::move(backend)) {
  fold_constants(graph);
  remove_unused(graph);
  std::vector<Source> sources(graph.values.size());
  for (Stage& split : split_into_stages(graph)) {
    AdaptedStage& stage = stages_.emplace_back(AdaptedStage{std::move(split)});
    stage.adapted = stage.graph;
    backend_->adapt(stage.adapted);
    for (const ValueId input : stage.inputs) stage.sources.push_back(sources[input]);
    for (std::size_t i = 0; i < stage.outputs.size(); ++i) sources[stage.outputs[i]] = {stages_.size() - 1, i};
  }
  for (const Port& output : graph.outputs) output_sources_.push_back(sources[output.value]);
}

void Runner::prepare(std::span<const Shape> shapes, std::optional<int> threads) const {
  std::vector<Tensor> inputs(shapes.size());
  std::ranges::transform(shapes, inputs.begin(), Tensor::shape_only);
  const std::unique_lock turn = take_turn();
  plan_for(stages_[0], inputs, Lease(backend_->threads_for(threads)).team());
}

std::vector<Tensor> Runner::deliver(std::span<const Tensor> inputs, std::span<const std::span<float>> buffers,
                                    std::optional<int> threads) const {
  std::vector<Tensor> outputs(output_sources_.size());
  Extents read;
  Extents written;
  for (const Tensor& input : inputs) {
    if (!buffers.empty() && input.has_values()) read.add(input.values());
  }
  const auto place = [&](std::size_t i, const Shape& shape) {
    outputs[i] = buffers.empty() ? Tensor::uninitialized(shape) : place_in(buffers[i], i, shape, written);
    return read.overlaps(outputs[i].values()) ? nullptr : outputs[i].writable().data();
  };
  const std::unique_lock turn = take_turn();
  ArenaPool::Loan loan(arenas_);
  const Results results = run_stages({inputs, loan.arena()}, threads, std::ref(place));
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& made = results.at(output_sources_[i]);
    Tensor& output = outputs[i];
    if (made.data() != output.data()) std::ranges::copy(made.values(), output.writable().begin());
    if (made.shape() != output.shape())
      output = Tensor::view(made.shape(), output.data(), std::make_shared<Tensor>(output));
  }
  return outputs;
}

void Runner::time(std::span<const Tensor> inputs, Profile& profile, std::optional<int> threads) const {
  const std::unique_lock turn = take_turn();
  run_stages({inputs, ArenaPool::Loan(arenas_).arena(), &profile}, threads, nullptr);
}

std::span<const Tensor> Runner::run(std::span<const Tensor> inputs, Profile* profile) {
  own_arena_.rewind();
  results_ = {};
  results_ = run_stages({inputs, own_arena_, profile}, {}, nullptr);
  outputs_.resize(output_sources_.size());
  std::ranges::transform(output_sources_, outputs_.begin(), [&](Source source) { return results_.at(source); });
  return outputs_;
}

std::unique_lock<std::mutex> Runner::take_turn() const {
  return backend_->runs_in_turn() ? std::unique_lock(turn_) : std::unique_lock<std::mutex>();
}

Runner::Results Runner::run_stages(Run run, std::optional<int> threads, const Placing& place) const {
  const Lease lease(backend_->threads_for(threads));
  run.team = lease.team();
  Results results;
  std::vector<Tensor> arguments;
  std::vector<float*> places;
  for (const AdaptedStage& stage : stages_) {
    if (!results.plans.empty()) {
      arguments.clear();
      for (const Source source : stage.sources) arguments.push_back(results.at(source));
      run.inputs = arguments;
    }
    const SizedPlan& sized = *results.plans.emplace_back(plan_for(stage, run.inputs, run.team));
    places.assign(stage.outputs.size(), nullptr);
    for (std::size_t i = 0; place && i < output_sources_.size(); ++i) {
      const auto [from, own] = output_sources_[i];
      if (from == results.outputs.size()) places[own] = place(i, sized.output_shapes[own]);
    }
    run.places = places;
    results.outputs.push_back(sized.plan->run(run));
  }
  return results;
}

Runner::SharedPlan Runner::plan_for(const AdaptedStage& stage, std::span<const Tensor> inputs, const Team& team) const {
  if (inputs.size() != stage.inputs.size()) {
    fail(ErrorKind::kInput, "the net takes {} inputs, but got {}", stage.inputs.size(), inputs.size());
  }
  const auto find = [&]() -> SharedPlan {
    const std::scoped_lock lock(listing_);
    const auto known = std::ranges::find_if(stage.plans, [&](const SharedPlan& each) {
      return each->threads == team.size() && std::ranges::equal(each->shapes, inputs, {}, {}, &Tensor::shape);
    });
    if (known == stage.plans.end()) return nullptr;
    stage.plans.splice(stage.plans.begin(), stage.plans, known);
    return *known;
  };
  if (SharedPlan known = find()) return known;
  const std::scoped_lock planning(planning_);
  if (SharedPlan known = find()) return known;

  const auto evict = [&](const AdaptedStage& from, std::size_t most_plans) {
    const std::scoped_lock lock(listing_);
    Index bytes = 0;
    std::size_t count = 0;
    from.plans.remove_if([&](const SharedPlan& each) {
      return ++count > most_plans || (bytes += each->plan->memory_bytes()) > kMostIdleBytes;
    });
  };
  evict(stage, kMostIdlePlans);
  const std::vector<Shape> shapes = shapes_of(inputs);
  shapes_at(stage.graph, shapes);  // The adapted graph may take sizes that the user's layers do not.
  SharedPlan made;
  try {
    made = make_plan(stage.adapted, shapes, team);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kDevice) throw;
    for (const AdaptedStage& each : stages_) evict(each, 0);  // Other sizes may have taken the memory.
    arenas_.clear();
    backend_->free_unused_weights();
    made = make_plan(stage.adapted, shapes, team);
  }
  backend_->free_unused_weights();  // Only now, so that the new plan could take over those of the evicted.
  const std::scoped_lock lock(listing_);
  return stage.plans.emplace_front(std::move(made));
}

Runner::SharedPlan Runner::make_plan(Graph graph, const std::vector<Shape>& shapes, const Team& team) const {
  resize_inputs(graph, shapes);
  fold_sized_constants(graph);
  SizedPlan sized{shapes, team.size()};
  for (const Port& output : graph.outputs) sized.output_shapes.push_back(graph.shape(output.value));
  sized.plan = backend_->plan(std::move(graph), team);
  return std::make_shared<const SizedPlan>(std::move(sized));
}

}  // namespace netc
