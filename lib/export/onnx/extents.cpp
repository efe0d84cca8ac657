#include "onnx/extents.h"

#include <algorithm>
#include <map>

namespace netc::onnx {
namespace {

// Each rule gives the unknowns of one output's axes. The sizes are the graph's own.
class Rules {
 public:
  Rules(const Graph& graph, const FreeAxes& free) : graph_(graph), extents_(graph.values.size()) {
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
      for (const Index size : graph.shape(id)) extents_[id].push_back({size});
    }
    std::map<std::string_view, Shape> named;
    for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
      for (std::size_t axis = 0; axis < free.names[i].size(); ++axis) {
        if (free.names[i][axis].empty()) continue;
        extents_[graph.inputs[i].value][axis].unknowns = named.emplace(free.names[i][axis], fresh()).first->second;
      }
    }
  }

  std::vector<Extents> run() && {
    for (const Node& node : graph_.nodes) {
      node_ = &node;
      for (output_ = 0; output_ < std::ssize(node.outputs); ++output_)
        std::visit([&](const auto& op) { rule(op, extents_[node.outputs[output_]]); }, node.op);
    }
    return std::move(extents_);
  }

 private:
  Shape fresh() { return {count_++}; }
  const Extents& in(Index input = 0) const { return extents_[node_->inputs[input]]; }

  static void copy(const Extents& from, Index first, Index count, Extents& to, Index at) {
    for (Index i = 0; i < count; ++i) to[at + i].unknowns = from[first + i].unknowns;
  }
  void copy_leading(Extents& y, Index count) const { copy(in(), 0, count, y, 0); }

  // For an axis whose size follows from the input's alone. `unit_slope` says that the two differ by a constant.
  void derive(Extents& y, Index axis, bool unit_slope) {
    const Extent& x = in()[axis];
    y[axis].unknowns = x.is_fixed() || (unit_slope && x.size == y[axis].size) ? x.unknowns : fresh();
  }

  Shape unknowns_of(const Formula& formula) {
    if (reads_fixed_sizes(formula, *node_, extents_)) return {};
    return formula.tokens.size() == 1 ? in(formula.tokens[0].integer)[formula.tokens[0].axis].unknowns : fresh();
  }

  void follow(std::span<const Formula> formulas, Extents& y, Index first = 0) {
    for (const Formula& formula : formulas) y[first++].unknowns = unknowns_of(formula);
  }

  void rule(const op::Expand& op, Extents& y) { follow(op.formulas, y); }
  void rule(const op::Sizes& /*op*/, Extents& /*y*/) {}
  void rule(const op::Standardize& /*op*/, Extents& y) { y = in(); }
  void rule(const op::SuppressBoxes& /*op*/, Extents& y) { y[0].unknowns = fresh(); }

  void rule(const op::Slice& op, Extents& y) {
    copy_leading(y, std::ssize(y));
    y[op.axis].unknowns = unknowns_of(op.count);
  }

  void rule(const op::BatchMatMul& /*op*/, Extents& y) {
    y = in();
    y.back() = in(1).back();
  }

  void rule(const op::Filter& op, Extents& y) {
    const Index first_spatial = std::ssize(y) - std::ssize(op.strides);
    copy_leading(y, first_spatial - 1);
    for (Index i = 0; i < std::ssize(op.strides); ++i) derive(y, first_spatial + i, op.strides[i] == 1);
  }

  void rule(const op::MatMul& op, Extents& y) { copy_leading(y, op.axis); }
  void rule(const op::Elementwise& /*op*/, Extents& y) { y = in(); }
  void rule(const op::Lrn& /*op*/, Extents& y) { y = in(); }
  void rule(const op::Softmax& /*op*/, Extents& y) { y = in(); }
  void rule(const op::Positions& /*op*/, Extents& y) { y = in(); }

  void rule(const op::Pool& op, Extents& y) {
    copy_leading(y, 2);
    for (Index i = 0; op.bins == 0 && i < 2; ++i) derive(y, 2 + i, op.strides[i] == 1);
  }

  void rule(const op::Resize& op, Extents& y) {
    copy_leading(y, 2);
    if (!op.formulas.empty()) return follow(std::span(op.formulas).first(2), y, 2);
    if (node_->inputs.size() == 2) return copy(in(1), 2, 2, y, 2);
    for (Index i = 0; op.size.empty() && i < 2; ++i) derive(y, 2 + i, false);
  }

  void rule(const op::Scatter& op, Extents& y) {
    copy_leading(y, 2);
    if (!op.formulas.empty()) return follow(op.formulas, y, 2);
    for (Index i = 0; op.size.empty() && i < 2; ++i) derive(y, 2 + i, false);
  }

  void rule(const op::Reduce& op, Extents& y) {
    for (Index axis = 0, at = 0; axis < std::ssize(in()); ++axis) {
      const bool is_reduced = std::ranges::binary_search(op.axes, axis);
      if (!is_reduced) y[at] = in()[axis];
      if (!is_reduced || op.keep_axes) ++at;
    }
  }

  void rule(const op::TopK& op, Extents& y) {
    y = in();
    y[op.axis] = {graph_.shape(node_->outputs[0])[op.axis]};
    follow(op.formulas, y, op.axis);
  }

  void rule(const op::Reshape& op, Extents& y) {
    if (!op.formulas.empty()) return follow(op.formulas, y);
    if (node_->inputs.size() == 2) return copy(in(1), 0, std::ssize(y), y, 0);
    const Index end = op.axis + op.count;
    const Index count = std::ssize(op.sizes);
    copy_leading(y, op.axis);
    copy(in(), end, std::ssize(in()) - end, y, op.axis + count);
    for (Index i = 0; i < count; ++i) {
      if (op.sizes[i] == 0) y[op.axis + i] = in()[op.axis + i];
    }
    const auto open = std::ranges::find(op.sizes, -1);
    if (open == op.sizes.end()) return;
    const Shape total = product(std::span(in()).subspan(op.axis, op.count)).unknowns;
    const Shape taken = product(std::span(y).subspan(op.axis, count)).unknowns;
    Shape& rest = y[op.axis + (open - op.sizes.begin())].unknowns;
    std::ranges::set_difference(total, taken, std::back_inserter(rest));
    if (!std::ranges::includes(total, taken)) rest = fresh();
  }

  void rule(const op::Transpose& op, Extents& y) {
    std::ranges::transform(op.order, y.begin(), [&](Index axis) { return in()[axis]; });
  }

  void rule(const op::Split& op, Extents& y) {
    copy_leading(y, std::ssize(y));
    if (op.points.empty()) return;
    y[op.axis].unknowns.clear();
    if (output_ + 1 == op.parts) derive(y, op.axis, true);
  }

  void rule(const op::Crop& op, Extents& y) {
    copy_leading(y, op.axis);
    if (node_->inputs.size() == 2) return copy(in(1), op.axis, std::ssize(y) - op.axis, y, op.axis);
    for (Index axis = op.axis; axis < std::ssize(y); ++axis) derive(y, axis, true);
  }

  void rule(const op::Pad& op, Extents& y) {
    if (op.formulas.empty()) return rule(op::Crop{op.axis}, y);
    copy_leading(y, op.axis);
    const Index count = std::ssize(y) - op.axis;
    for (Index i = 0; i < count; ++i) {
      derive(y, op.axis + i, true);
      if (!unknowns_of(op.formulas[i]).empty() || !unknowns_of(op.formulas[count + i]).empty())
        y[op.axis + i].unknowns = fresh();
    }
  }

  void rule(const op::Concat& op, Extents& y) {
    copy_leading(y, std::ssize(y));
    const auto is_alike = [&](ValueId part) { return extents_[part][op.axis].unknowns == y[op.axis].unknowns; };
    if (!std::ranges::all_of(node_->inputs, is_alike)) y[op.axis].unknowns = fresh();
  }

  void rule(const op::Gather& op, Extents& y) {
    y = in();
    y.insert(y.erase(y.begin() + op.axis), in(1).begin(), in(1).end());
  }

  void rule(const op::Recurrent& /*op*/, Extents& y) {
    y[1] = in()[1];
    if (output_ == 0) y[0] = in()[0];
  }

  void rule(const op::Gradient auto& /*op*/, Extents& /*y*/) {}
  void rule(const op::PriorBox& /*op*/, Extents& y) { y[2].unknowns = product(std::span(in()).last(2)).unknowns; }
  void rule(const op::RoiPool& /*op*/, Extents& y) { y[0] = in(1)[0]; }
  void rule(const op::Custom& /*op*/, Extents& /*y*/) {}  // Export refuses it.
  void rule(const op::NonZero& /*op*/, Extents& y) { y[0].unknowns = fresh(); }
  void rule(const op::DetectionOutput& /*op*/, Extents& y) { y[2].unknowns = fresh(); }
  void rule(const op::YoloOutput& /*op*/, Extents& y) { y[2].unknowns = fresh(); }
  void rule(const op::SelectBoxes& /*op*/, Extents& y) { y[2].unknowns = fresh(); }
  void rule(const op::Proposal& /*op*/, Extents& y) {
    y[0].unknowns = output_ == 0 ? fresh() : extents_[node_->outputs[0]][0].unknowns;
  }

  const Graph& graph_;
  std::vector<Extents> extents_;
  Index count_ = 0;
  const Node* node_ = nullptr;
  Index output_ = 0;
};

}  // namespace

bool reads_fixed_sizes(const Formula& formula, const Node& node, std::span<const Extents> extents) {
  return std::ranges::all_of(formula.tokens, [&](const Token& token) {
    return token.kind != Arithmetic::kSize || extents[node.inputs[token.integer]][token.axis].is_fixed();
  });
}

Extent product(std::span<const Extent> extents) {
  Extent total;
  for (const Extent& extent : extents) {
    total.size *= extent.size;
    total.unknowns.insert(total.unknowns.end(), extent.unknowns.begin(), extent.unknowns.end());
  }
  std::ranges::sort(total.unknowns);
  return total;
}

std::vector<Extents> find_extents(const Graph& graph, const FreeAxes& free) { return Rules(graph, free).run(); }

}  // namespace netc::onnx
