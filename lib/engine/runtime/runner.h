#pragma once

#include <functional>
#include <list>
#include <memory>
#include <span>
#include <vector>

#include "runtime/backend.h"
#include "runtime/stages.h"

namespace netc {

// Runs one graph on one back end, at whatever input shapes come. One thread at a time may use it.
class Runner {
 public:
  Runner(Graph graph, std::shared_ptr<Backend> backend);
  // For a sibling of the other's back end. It shares the constants, and has no plan yet. The other may be in use.
  Runner(const Runner& other, std::shared_ptr<Backend> backend);

  // Plans ahead for these input shapes, so that the first run does not have to.
  void prepare(std::span<const Shape> shapes);

  // Takes the graph's inputs and gives its outputs, in order. They stay valid until the next run.
  // An input that no output needs is not read, and may be shape-only.
  // Appends a row for each kernel to `profile` unless it is null.
  std::span<const Tensor> run(std::span<const Tensor> inputs, Profile* profile = nullptr);
  // The same, but the outputs are the caller's: new tensors or, if there is a buffer for each, views of those.
  std::vector<Tensor> deliver(std::span<const Tensor> inputs, std::span<const std::span<float>> buffers);

 private:
  struct SizedPlan {
    std::vector<Shape> shapes;
    std::vector<Shape> output_shapes;
    std::unique_ptr<Plan> plan;
  };

  struct AdaptedStage : Stage {
    Graph adapted;  // As the back end prefers it.
    // For each of the whole graph's outputs that it gives: its position among those, and among the stage's.
    std::vector<std::pair<std::size_t, std::size_t>> ports;
  };

  // What siblings share.
  struct Net {
    std::vector<AdaptedStage> stages;
    std::vector<ValueId> output_ids;
    std::size_t value_count = 0;
  };

  // Gives the place for one of the whole graph's outputs, or null.
  using Placing = std::function<float*(std::size_t output, const Shape& shape)>;

  static std::shared_ptr<const Net> adapt(Graph graph, const Backend& backend);
  SizedPlan& plan_for(std::size_t index, std::span<const Tensor> inputs);
  SizedPlan make_plan(Graph graph, const std::vector<Shape>& shapes) const;
  void run_stages(std::span<const Tensor> inputs, Profile* profile, const Placing& place);

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<const Net> net_;
  // By stage, with the most recently used first.
  std::vector<std::list<SizedPlan>> plans_{net_->stages.size()};
  // Those that stages give, by the whole graph's ids.
  std::vector<Tensor> values_{net_->value_count};
  std::vector<Tensor> arguments_;
  std::vector<float*> places_;
  std::vector<Tensor> outputs_{net_->output_ids.size()};
};

}  // namespace netc
