#pragma once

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
  // For a sibling of the other's back end. It shares the constants, and has no plan yet.
  Runner(const Runner& other, std::shared_ptr<Backend> backend);

  // Plans ahead for these input shapes, so that the first run does not have to.
  void prepare(std::span<const Shape> shapes);

  // Takes the graph's inputs and gives its outputs, in order. They stay valid until the next run.
  // An input that no output needs is not read, and may be shape-only.
  // Appends a row for each kernel to `profile` unless it is null.
  std::span<const Tensor> run(std::span<const Tensor> inputs, Profile* profile = nullptr);

 private:
  struct SizedPlan {
    std::vector<Shape> shapes;
    std::unique_ptr<Plan> plan;
  };

  struct PlannedStage : Stage {
    Graph adapted;  // As the back end prefers it.
    std::vector<Tensor> arguments;
    std::list<SizedPlan> plans;  // The most recently used first.
  };

  Plan& plan_for(PlannedStage& stage, std::span<const Tensor> inputs);

  std::shared_ptr<Backend> backend_;
  std::vector<PlannedStage> stages_;
  std::vector<ValueId> output_ids_;
  std::vector<Tensor> values_;  // Those that stages give, by the whole graph's ids.
  std::vector<Tensor> outputs_;
};

}  // namespace netc
