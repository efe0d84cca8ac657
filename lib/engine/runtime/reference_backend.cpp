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

  std::span<const Tensor> run(std::span<const Tensor> inputs, Profile* profile) override {
    auto last_finish = std::chrono::steady_clock::now();
    outputs_ = reference::run(graph_, inputs, [&](const Node& node) {
      if (profile == nullptr) return;
      const auto start = std::exchange(last_finish, std::chrono::steady_clock::now());
      profile->push_back({node.layers, "reference", graph_.shape(node.outputs[0]), multiply_adds(graph_, node),
                          std::chrono::duration<double>(last_finish - start).count()});
    });
    std::unordered_set<const float*> callers;  // The caller may change or free its inputs.
    for (const Tensor& input : inputs) callers.insert(input.data());
    for (Tensor& output : outputs_) {
      if (callers.contains(output.data())) output = copy_of(output);
    }
    return outputs_;
  }

  Index memory_bytes() const override {
    Index bytes = 0;
    for (const Tensor& output : outputs_) bytes += static_cast<Index>(output.values().size_bytes());
    return bytes;
  }

 private:
  Graph graph_;
  std::vector<Tensor> outputs_;
};

class ReferenceBackend : public Backend {
 public:
  std::string description() const override { return "reference"; }
  std::shared_ptr<Backend> sibling(int /*threads*/) const override { return make_reference_backend(); }
  std::unique_ptr<Plan> plan(Graph graph) override { return std::make_unique<ReferencePlan>(std::move(graph)); }
};

}  // namespace

std::shared_ptr<Backend> make_reference_backend() { return std::make_shared<ReferenceBackend>(); }

}  // namespace netc
