#include "verify/reference_check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "graph/uses.h"
#include "passes/fold_constants.h"
#include "passes/fuse.h"
#include "reference/evaluate.h"
#include "runtime/runner.h"
#include "verify/comparison.h"

namespace netc {
namespace {

constexpr ValueId kNoValue = -1;

// Runs a graph for these values in place of its outputs. The results last as long as this does.
class Probe {
 public:
  Probe(Graph graph, const std::vector<ValueId>& values, const ObservedRun& run)
      : runner_(with_outputs(std::move(graph), values), run.backend), results_(runner_.run(run.inputs)) {}

  const Tensor& operator[](std::size_t index) const { return results_[index]; }
  std::span<const Tensor> first(std::size_t count) const { return results_.first(count); }

 private:
  static Graph with_outputs(Graph graph, const std::vector<ValueId>& values) {
    graph.outputs.clear();
    for (const ValueId value : values) graph.outputs.push_back({"", value});
    return graph;
  }

  Runner runner_;
  std::span<const Tensor> results_;
};

// Whether a rounding error in its inputs can tip it to quite another result.
bool makes_choices(const Operator& op) {
  const auto* pool = std::get_if<op::Pool>(&op);
  return has_counted_outputs(op) || std::holds_alternative<op::TopK>(op) || std::holds_alternative<op::RoiPool>(op) ||
         (pool != nullptr && pool->mask);
}

class Verification {
 public:
  Verification(Graph plain, bool fused, const ObservedRun& run, double tolerance)
      : plain_(std::move(plain)), run_(run), tolerance_(tolerance) {
    fold_constants(plain_);
    expected_.resize(plain_.values.size());
    // Fusing numbers the values anew. Only constants have an origin, so that of the others can carry their old number.
    ran_ = plain_;
    for (const Node& node : ran_.nodes) {
      for (const ValueId value : node.outputs) ran_.values[value].origin = WeightOrigin{.index = value};
    }
    if (fused) fuse(ran_);
    uses_ = find_uses(ran_);
    marks_ = mark_positions(ran_, run.inputs);
    tipped_.resize(ran_.values.size());
    for (Value& value : ran_.values)
      twins_.push_back(value.constant || !value.origin ? kNoValue : std::exchange(value.origin, {})->index);
  }

  Agreement run() && {
    compare_every_value();
    compare_outputs();
    if (!has_compared_numbers_) {
      fail(ErrorKind::kInput,
           "no layer gives a finite value, so --verify has nothing to compare; check the input and the outputs asked "
           "for");
    }
    return std::move(agreement_);
  }

 private:
  struct Mismatch {
    ValueId value;  // Of the graph that ran.
    Difference difference;
    bool is_tie = false;
  };

  Mismatch check(ValueId value, const Tensor& got, const Tensor& wanted) const {
    const Index writer = uses_[value].writer;
    const bool is_detections = writer != kNoNode && gives_detections(ran_.nodes[writer].op);
    return {value, is_detections ? compare_detections(got, wanted, tolerance_) : compare(got, wanted, marks_[value])};
  }

  // Seeing them all keeps the back end from joining its kernels, but shows where a difference begins.
  void compare_every_value() {
    std::vector<ValueId> values;
    for (ValueId value = 0; value < std::ssize(twins_); ++value) {
      if (twins_[value] != kNoValue) values.push_back(value);
    }
    const Probe probe(ran_, values, run_);
    std::vector<Index> places(plain_.values.size(), -1);
    for (Index i = 0; i < std::ssize(values); ++i) places[twins_[values[i]]] = i;
    const auto on_device = [&](ValueId value) { return places[value] < 0 ? nullptr : &probe[places[value]]; };

    for (std::size_t i = 0; i < run_.inputs.size(); ++i) expected_[plain_.inputs[i].value] = run_.inputs[i];
    const std::vector<Uses> uses = find_uses(plain_);
    for (Index position = 0; position < std::ssize(plain_.nodes); ++position) {
      const Node& node = plain_.nodes[position];
      const auto mismatch = [&](ValueId value) {
        return check(values[places[value]], *on_device(value), expected_[value]);
      };
      const auto differs = [&](ValueId value) {
        return on_device(value) != nullptr && mismatch(value).difference.error > tolerance_;
      };
      evaluate(node, [](ValueId) { return nullptr; });
      if (makes_choices(node.op)) {
        if (std::ranges::any_of(node.outputs, differs)) note_tie(plain_, node);
        evaluate(node, on_device);  // If it is right for its own inputs, the reference goes on from its choice.
      }
      for (const ValueId value : node.outputs) {
        if (on_device(value) == nullptr) continue;
        ++agreement_.blobs;
        has_compared_numbers_ |= uses_[values[places[value]]].writer != kNoNode && has_finite_value(expected_[value]);
        record(mismatch(value));
      }
      for (const ValueId value : node.inputs) {
        if (places[value] < 0 && !uses[value].is_output && uses[value].readers.back() == position)
          expected_[value] = {};
      }
    }
  }

  template <class Substitute>
  void evaluate(const Node& node, const Substitute& substitute) {
    std::vector<Tensor> arguments;
    for (const ValueId value : node.inputs) {
      const Tensor* other = substitute(value);
      arguments.push_back(other != nullptr ? *other : expected(value));
    }
    std::vector<Tensor> results = within(plain_.locate(node), [&] { return reference::evaluate(node.op, arguments); });
    for (std::size_t i = 0; i < results.size(); ++i) expected_[node.outputs[i]] = std::move(results[i]);
  }

  const Tensor& expected(ValueId value) const {
    return plain_.constant(value) != nullptr ? *plain_.constant(value) : expected_[value];
  }

  void compare_outputs() {
    for (std::size_t i = 0; i < run_.outputs.size(); ++i) {
      const Mismatch output = check(ran_.outputs[i].value, run_.outputs[i], expected(plain_.outputs[i].value));
      while (output.difference.error > tolerance_ && !tipped_[output.value]) {
        const Mismatch first = first_mismatch().value_or(output);
        if (!first.is_tie) record(first);  // Throws.
        excuse(uses_[first.value].writer);
      }
      if (!tipped_[output.value]) record(output);
    }
  }

  // What follows from a tipped choice cannot be compared, but all else still is.
  void excuse(Index tie) {
    note_tie(ran_, ran_.nodes[tie]);
    for (Index position = tie; position < std::ssize(ran_.nodes); ++position) {
      const Node& node = ran_.nodes[position];
      if (position > tie && std::ranges::none_of(node.inputs, [&](ValueId value) -> bool { return tipped_[value]; }))
        continue;
      for (const ValueId value : node.outputs) tipped_[value] = true;
    }
  }

  // Bisects to the shortest start of the net that goes wrong. Each is planned as a whole net would be.
  std::optional<Mismatch> first_mismatch() const {
    std::optional<Mismatch> first;
    for (Index good = 0, bad = std::ssize(ran_.nodes) + 1; bad - good > 1;) {
      const Index count = (good + bad) / 2;
      std::optional<Mismatch> found = mismatch_after(count);
      (found ? bad : good) = count;
      if (found) first = std::move(found);
    }
    return first;
  }

  // The values that the first `count` nodes hand on.
  std::vector<ValueId> handed_on(Index count) const {
    std::vector<ValueId> values;
    for (const Node& node : std::span(ran_.nodes).first(count)) {
      std::ranges::copy_if(node.outputs, std::back_inserter(values), [&](ValueId value) {
        const Uses& uses = uses_[value];
        return twins_[value] != kNoValue && (uses.is_output || (!uses.readers.empty() && uses.readers.back() >= count));
      });
    }
    return values;
  }

  std::optional<Mismatch> mismatch_after(Index count) const {
    const std::vector<ValueId> values = handed_on(count);
    const Probe probe(ran_, values, run_);
    for (std::size_t i = 0; i < values.size(); ++i) {
      Mismatch found = check(values[i], probe[i], expected_[twins_[values[i]]]);
      if (tipped_[values[i]] || found.difference.error <= tolerance_) continue;
      found.is_tie = chose_rightly(values[i], probe[i]);
      return found;
    }
    return std::nullopt;
  }

  // Whether the value is a choice, and the right one for what the net before it gives.
  bool chose_rightly(ValueId value, const Tensor& got) const {
    const Node& node = ran_.nodes[uses_[value].writer];
    if (!makes_choices(node.op)) return false;
    std::vector<ValueId> values = node.inputs;
    std::ranges::copy_if(handed_on(uses_[value].writer), std::back_inserter(values),
                         [&](ValueId other) { return std::ranges::count(node.inputs, other) == 0; });
    const Probe probe(ran_, values, run_);
    const std::vector<Tensor> results = reference::evaluate(node.op, probe.first(node.inputs.size()));
    const Tensor& wanted = results[std::ranges::find(node.outputs, value) - node.outputs.begin()];
    return check(value, got, wanted).difference.error <= tolerance_;
  }

  void note_tie(const Graph& graph, const Node& node) {
    const std::string note =
        fmt::format("layer '{}' meets a near tie, which rounding decides otherwise than in the reference",
                    graph.locate(node).layer);
    if (agreement_.notes.empty() || agreement_.notes.back() != note) agreement_.notes.push_back(note);
  }

  void record(const Mismatch& found) {
    const double error = found.difference.error;
    if (error <= agreement_.largest_error) return;
    const Index writer = uses_[found.value].writer;
    const Location location = writer == kNoNode ? Location{} : ran_.locate(ran_.nodes[writer]);
    agreement_.largest_error = error;
    agreement_.layer = location.layer;
    if (error <= tolerance_) return;
    std::vector<std::string_view> fused;
    for (std::size_t i = 1; writer != kNoNode && i < ran_.nodes[writer].layers.size(); ++i)
      fused.emplace_back(ran_.layers[ran_.nodes[writer].layers[i]].name);
    throw Error(ErrorKind::kDevice,
                fmt::format("it is the first to differ from the reference: {}{} gives {}",
                            fused.empty() ? "" : fmt::format("fused with {}, ", fmt::join(fused, ", ")),
                            run_.backend->description(), describe_excess(found.difference, tolerance_)),
                location);
  }

  Graph plain_;
  Graph ran_;
  const ObservedRun& run_;
  double tolerance_;
  std::vector<Uses> uses_;        // These four are by value of the graph that ran.
  std::vector<ValueId> twins_;    // The plain graph's value that should be equal.
  std::vector<Tensor> marks_;     // Of the positions in it.
  std::vector<bool> tipped_;      // Whether it follows from a near tie of the reported run.
  std::vector<Tensor> expected_;  // By value of the plain graph.
  Agreement agreement_;
  bool has_compared_numbers_ = false;
};

void require_finite(const Tensor& tensor, std::string_view subject, const Location& location = {}) {
  const std::span<const float> values = tensor.has_values() ? tensor.values() : std::span<const float>();
  const auto is_bad = [](float value) { return !std::isfinite(value); };
  const auto first = std::ranges::find_if(values, is_bad);
  if (first == values.end()) return;
  throw Error(ErrorKind::kInput,
              fmt::format("{} values that are not finite: {} of {}, from {} at {} on", subject,
                          std::ranges::count_if(values, is_bad), values.size(), std::isnan(*first) ? "NaN" : "infinity",
                          position_in(tensor.shape(), first - values.begin())),
              location);
}

}  // namespace

Agreement verify_run(Graph plain, bool fused, const ObservedRun& run, double tolerance) {
  return Verification(std::move(plain), fused, run, tolerance).run();
}

Index check_finite(const Graph& graph, const ObservedRun& run) {
  for (std::size_t i = 0; i < run.inputs.size(); ++i)
    require_finite(run.inputs[i], fmt::format("the input '{}' holds", graph.inputs[i].name));

  // What stays within one layer is its own affair: it may take a logarithm of 0 and then clip it.
  const std::vector<Uses> uses = find_uses(graph);
  std::vector<ValueId> values;
  for (const Node& node : graph.nodes) {
    const auto is_other_layer = [&](Index reader) { return graph.nodes[reader].layers != node.layers; };
    std::ranges::copy_if(node.outputs, std::back_inserter(values), [&](ValueId value) {
      return uses[value].is_output || std::ranges::any_of(uses[value].readers, is_other_layer);
    });
  }
  const Probe probe(graph, values, run);
  for (std::size_t i = 0; i < values.size(); ++i)
    require_finite(probe[i], "it is the first to give", graph.locate(graph.nodes[uses[values[i]].writer]));
  for (std::size_t i = 0; i < run.outputs.size(); ++i)
    require_finite(run.outputs[i], fmt::format("the output '{}' holds", graph.outputs[i].name));
  return std::ssize(values);
}

}  // namespace netc
