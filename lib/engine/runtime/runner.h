#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/backend.h"
#include "runtime/stages.h"

namespace netc {

// Runs one graph on one back end, at whatever input shapes come. Any number of threads may call its const functions at
// once. They share the plans, and each run borrows an arena and a team. `threads` is as Backend::threads_for takes it.
class Runner {
 public:
  Runner(Graph graph, std::shared_ptr<Backend> backend);

  const std::shared_ptr<Backend>& backend() const { return backend_; }

  // Plans ahead for these input shapes, so that the first run does not have to.
  void prepare(std::span<const Shape> shapes, std::optional<int> threads = {}) const;

  // Takes the graph's inputs, and gives its outputs: new tensors or, if there is a buffer for each, views of those.
  // An input that no output needs is not read, and may be shape-only.
  std::vector<Tensor> deliver(std::span<const Tensor> inputs, std::span<const std::span<float>> buffers,
                              std::optional<int> threads = {}) const;

  // Appends a row for each kernel of a run to `profile`.
  void time(std::span<const Tensor> inputs, Profile& profile, std::optional<int> threads = {}) const;

  // For a lone caller: the outputs stay in the runner's memory until its next run. `profile` may be null.
  std::span<const Tensor> run(std::span<const Tensor> inputs, Profile* profile = nullptr);

 private:
  struct SizedPlan {
    std::vector<Shape> shapes;
    Index threads = 0;
    std::vector<Shape> output_shapes;
    std::unique_ptr<const Plan> plan;
  };
  using SharedPlan = std::shared_ptr<const SizedPlan>;

  // Where a value comes from: a stage, and a position among its outputs.
  struct Source {
    std::size_t stage = 0;
    std::size_t output = 0;
  };

  struct AdaptedStage : Stage {
    Graph adapted;                        // As the back end prefers it.
    std::vector<Source> sources;          // Of its inputs, unless it is the first.
    mutable std::list<SharedPlan> plans;  // The most recently used first.
  };

  // By stage. The outputs may lie in the plans.
  struct Results {
    std::vector<SharedPlan> plans;
    std::vector<std::vector<Tensor>> outputs;

    const Tensor& at(Source source) const { return outputs[source.stage][source.output]; }
  };

  // Gives the place for one of the whole graph's outputs, or null.
  using Placing = std::function<float*(std::size_t output, const Shape& shape)>;

  std::unique_lock<std::mutex> take_turn() const;
  Results run_stages(Run run, std::optional<int> threads, const Placing& place) const;
  SharedPlan plan_for(const AdaptedStage& stage, std::span<const Tensor> inputs, const Team& team) const;
  SharedPlan make_plan(Graph graph, const std::vector<Shape>& shapes, const Team& team) const;

  std::shared_ptr<Backend> backend_;
  std::vector<AdaptedStage> stages_;
  std::vector<Source> output_sources_;
  mutable std::mutex turn_;      // For a back end whose plans hold their own memory.
  mutable std::mutex planning_;  // So that callers who need the same plan make it once.
  mutable std::mutex listing_;   // Guards each stage's plans.
  mutable ArenaPool arenas_;

  // These three serve run().
  Arena own_arena_;
  Results results_;
  std::vector<Tensor> outputs_;
};

}  // namespace netc
