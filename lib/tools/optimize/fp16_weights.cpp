#include "optimize/shrink.h"

#include "base/compact_values.h"
#include "compare/measures.h"

namespace netc {
namespace {

constexpr float kLargestFp16 = 65504;
constexpr float kSmallestNormalFp16 = 0x1p-14F;

// Which of the operator's inputs holds the bulk of its weights, if any does.
std::optional<std::size_t> bulk_input(const Operator& op) {
  if (epilogue_of(op) != nullptr) return kWeightsInput;
  if (std::holds_alternative<op::Recurrent>(op)) return 2;
  if (std::holds_alternative<op::Gather>(op)) return 0;
  return std::nullopt;
}

}  // namespace

void round_to_fp16(Graph& graph, std::vector<std::string>& notes) {
  for (const Node& node : graph.nodes) {
    const std::optional<std::size_t> input = bulk_input(node.op);
    if (!input) continue;
    Value& value = graph.values[node.inputs[*input]];
    if (!value.constant || holds_halves(*value.constant)) continue;
    const Tensor floats = TensorStorage::for_packing(*value.constant);
    const float largest = largest_magnitude(floats);
    const std::string layer = graph.locate(node).layer;
    if (largest > kLargestFp16) {
      throw Error(ErrorKind::kModel,
                  diagnose("its weights reach {}, and fp16 holds at most {}; leave out {}", largest, kLargestFp16,
                           Option::kFp16Weights),
                  {.layer = layer});
    }
    if (largest > 0 && largest < kSmallestNormalFp16) {
      notes.push_back(
          fmt::format("'{}' stays fp32, as its weights reach only {:.2g}, where fp16 loses digits", layer, largest));
      continue;
    }
    value.constant = is_sparse(floats) ? as_sparse(floats, true) : as_halves(floats);
  }
}

}  // namespace netc
