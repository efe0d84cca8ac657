#include "runtime/reference_backend.h"

#include <chrono>
#include <unordered_set>
#include <utility>

#include "base/available_memory.h"
#include "graph/cost.h"
#include "reference/evaluate.h"

namespace netc {
namespace {

class ReferencePlan : public Plan {
 public:
  explicit ReferencePlan(Graph graph) : graph_(std::move(graph)) {
    Index held = 0;  // At least these are in memory together.
    for (const Port& input : graph_.inputs) held += element_count(graph_.shape(input.value));
    for (const Port& output : graph_.outputs) held += element_count(graph_.shape(output.value));
    require_memory(held * Index{sizeof(float)}, "the net's inputs and outputs at this size");
  }

  std::vector<Tensor> run(const Run& run) const override {
    auto last_finish = std::chrono::steady_clock::now();
    std::vector<Tensor> outputs = reference::run(graph_, run.inputs, [&](const Node& node) {
      if (run.profile == nullptr) return;
      const auto start = std::exchange(last_finish, std::chrono::steady_clock::now());
      run.profile->push_back({node.layers, "reference", graph_.shape(node.outputs[0]), multiply_adds(graph_, node),
                              std::chrono::duration<double>(last_finish - start).count()});
    });
    std::unordered_set<const float*> callers;  // The caller may change or free its inputs.
    for (const Tensor& input : run.inputs) callers.insert(input.data());
    for (Tensor& output : outputs) {
      if (callers.contains(output.data())) output = copy_of(output);
    }
    return outputs;
  }

  Index memory_bytes() const override { return 0; }

 private:
  Graph graph_;
};

class ReferenceBackend : public Backend {
 public:
  std::string description(std::optional<int> /*threads*/) const override { return "reference"; }
  std::unique_ptr<Plan> plan(Graph graph, const Team& /*team*/) override {
    return std::make_unique<ReferencePlan>(std::move(graph));
  }
};

}  // namespace

std::shared_ptr<Backend> make_reference_backend() { return std::make_shared<ReferenceBackend>(); }

}  // namespace netc
