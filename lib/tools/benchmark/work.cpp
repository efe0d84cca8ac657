#include <algorithm>
#include <cmath>
#include <set>

#include "base/compact_values.h"
#include "benchmark/benchmark.h"
#include "benchmark/single_layer.h"
#include "graph/cost.h"
#include "graph/shape_rules.h"

namespace netc {
namespace {

// Any function of a value counts as one, even an exponential.
double count_operations(const Graph& graph, const Node& node) {
  const Operator& op = node.op;
  if (is_any_of<op::Reshape, op::Transpose, op::Split, op::Crop, op::Pad, op::Concat, op::Gather, op::Scatter,
                op::Slice, op::Expand>(op))
    return 0;
  if (const Index products = multiply_adds(graph, node); products > 0) return 2 * static_cast<double>(products);
  const Shape& x = graph.shape(node.inputs[0]);
  const auto inputs = static_cast<double>(element_count(x));
  const auto outputs = static_cast<double>(element_count(graph.shape(node.outputs[0])));
  const auto times = [](double count, Index each) { return count * static_cast<double>(each); };
  if (const auto* chain = std::get_if<op::Elementwise>(&op)) return times(outputs, std::ssize(chain->steps));
  if (const auto* pool = std::get_if<op::Pool>(&op))
    return times(outputs, element_count(resolve_window(*pool, x).kernel));
  if (const auto* pool = std::get_if<op::PoolGradient>(&op)) return times(inputs, element_count(pool->kernel));
  if (const auto* norm = std::get_if<op::Lrn>(&op)) return times(outputs, norm->size + 4);
  if (const auto* norm = std::get_if<op::LrnGradient>(&op)) return times(outputs, 2 * (norm->size + 4));
  return is_any_of<op::Softmax>(op) ? 5 * outputs : std::max(inputs, outputs);
}

// What a kernel makes of the direct algorithm's products and weights.
struct Scaling {
  double products = 1;
  double weights = 1;
};

Scaling scaling_of(const std::string& kernel, double nonzero_share) {
  if (kernel.starts_with("zero-skipping")) {
    return {nonzero_share, kernel.find("vector product") == std::string::npos ? 1 : nonzero_share};
  }
  // Along each axis, F(m,r) takes m + r - 1 products and weights in place of m * r and r.
  const std::size_t name = kernel.find("winograd");
  if (name == std::string::npos) return {};
  const double outputs = std::stod(kernel.substr(kernel.find('(', name) + 1));
  const double taps = std::stod(kernel.substr(kernel.find(',', name) + 1));
  const double span = outputs + taps - 1;
  const int axes = kernel.starts_with("column") ? 1 : 2;
  const bool reads_weights = kernel.find("gradient") == std::string::npos;
  return {std::pow(span / (outputs * taps), axes), reads_weights ? std::pow(span / taps, axes) : 1};
}

// A kernel's name ends in the type of its weights, unless that is fp32.
bool multiplies_int16(const ProfileRow& row) { return row.multiply_adds > 0 && row.kernel.ends_with(" int16"); }
bool has_16_bit_weights(const ProfileRow& row) { return multiplies_int16(row) || row.kernel.ends_with(" fp16"); }

// What some nodes take when they are computed directly, with each value read or written once.
struct Work {
  double operations = 0;
  double value_bytes = 0;   // Of what they take from other nodes, and of what the graph gives.
  double weight_bytes = 0;  // Of constants.
};

// Of the nodes that stand for this layer. The sizes are in bytes.
Work count_work(const Graph& graph, LayerId layer, double value_size, double weight_size) {
  Work work;
  std::set<ValueId> made;
  std::set<ValueId> counted;
  const auto count = [&](ValueId value, Index most_values) {
    if (!counted.insert(value).second) return;
    const Index size = element_count(graph.shape(value));
    const auto touched = static_cast<double>(std::min(size, most_values));
    if (const Tensor* constant = graph.constant(value); constant != nullptr && size > 0) {
      work.weight_bytes +=
          touched * std::min(weight_size, static_cast<double>(stored_size(*constant)) / static_cast<double>(size));
    } else {
      work.value_bytes += touched * value_size;
    }
  };
  for (const Node& node : graph.nodes) {
    if (node.layers.empty() || node.layers.front() != layer) continue;
    work.operations += count_operations(graph, node);
    const bool picks = is_any_of<op::Crop, op::Gather, op::Slice>(node.op);
    for (Index i = 0; i < std::ssize(node.inputs); ++i) {
      if (made.contains(node.inputs[i]) || reads_shape_only(node.op, i)) continue;
      count(node.inputs[i], picks ? element_count(graph.shape(node.outputs[0])) : kMaxElements);
    }
    made.insert(node.outputs.begin(), node.outputs.end());
  }
  for (const Port& output : graph.outputs) {
    if (made.contains(output.value)) count(output.value, kMaxElements);
  }
  return work;
}

}  // namespace

PassTime place_under_roof(const Graph& graph, LayerId pass, const Profile& rows, double nonzero_share,
                          Precision precision, const Peaks& peaks) {
  const double value_size = precision == Precision::kFp16 ? 2 : 4;
  const Work work = count_work(graph, pass, value_size, std::ranges::any_of(rows, has_16_bit_weights) ? 2 : value_size);
  double operations = work.operations;
  double int16_operations = 0;  // Among those.
  double seconds = 0;
  double weights = 1;
  for (const ProfileRow& row : rows) {
    seconds += row.seconds;
    if (row.multiply_adds == 0) continue;
    const bool reads_input = pass == kForward || row.kernel.find("gradient") != std::string::npos;
    const Scaling scaling = scaling_of(row.kernel, reads_input ? nonzero_share : 1);
    operations -= 2 * static_cast<double>(row.multiply_adds) * (1 - scaling.products);
    if (multiplies_int16(row)) int16_operations += 2 * static_cast<double>(row.multiply_adds) * scaling.products;
    if (scaling.weights != 1) weights = scaling.weights;
  }
  const double bytes = work.value_bytes + weights * work.weight_bytes;
  const double arithmetic_seconds = 1e-9 * ((operations - int16_operations) / peaks.gflops +
                                            int16_operations / peaks.int16_gflops.value_or(peaks.gflops));
  const double memory_seconds = 1e-9 * bytes / peaks.gbps(bytes);
  const double peak_share = seconds > 0 ? std::max(arithmetic_seconds, memory_seconds) / seconds : 0;
  return {times_by_layer(rows, graph.layers).front(), work.operations,
          RooflinePoint{operations, bytes, peak_share, memory_seconds > arithmetic_seconds}};
}

}  // namespace netc
