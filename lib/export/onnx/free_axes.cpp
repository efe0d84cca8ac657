#include "onnx/free_axes.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace netc::onnx {
namespace {

// Each trial walks the whole graph.
constexpr std::size_t kMostGroupsTried = 32;

struct Axis {
  Index input;
  Index axis;
  Index size;
  Index rank;
  std::string obstacle;  // What the first trial ran into.
};

using Axes = std::vector<Axis>;
using Change = Index (*)(Index);

// Axes that cannot change alone may be able to together, as a batch and its labels. These group ever more of them.
constexpr std::array<Shape (*)(const Axis&), 5> kGroupings = {[](const Axis& a) {
                                                                return Shape{a.input, a.axis};
                                                              },
                                                              [](const Axis& a) {
                                                                return Shape{a.axis, a.size, a.rank};
                                                              },
                                                              [](const Axis& a) {
                                                                return Shape{a.axis, a.size};
                                                              },
                                                              [](const Axis& a) { return Shape{a.size}; },
                                                              [](const Axis&) { return Shape{}; }};

constexpr std::array<Change, 2> kBatchChanges = {[](Index n) { return n + 1; }, [](Index n) { return 2 * n; }};

// Large steps, since a net that ends in an InnerProduct takes a few pixels more or less, but is not free.
constexpr std::array<Change, 4> kSpatialChanges = {[](Index n) { return ceil_div(n, 2); },
                                                   [](Index n) { return 2 * n; }, [](Index n) { return 2 * n - 1; },
                                                   [](Index n) { return n + round_up(n, 64); }};

std::string_view role_of(const Axis& axis) {
  if (axis.axis < 2) return axis.axis == 0 ? "batch" : "streams";
  const Index from_end = axis.rank - axis.axis;
  return from_end == 1 ? "width" : from_end == 2 ? "height" : "depth";
}

class Search {
 public:
  explicit Search(Graph graph) : graph_(std::move(graph)) {
    for (const Port& input : graph_.inputs) {
      declared_.push_back(graph_.shape(input.value));
      found_.names.emplace_back(declared_.back().size());
    }
    found_.other_shapes = declared_;
  }

  // Tries the axes from `first` up to, but not including, `last`. Returns those that stay fixed.
  Axes free(Index first, Index last, std::span<const Change> changes) {
    Axes pending;
    for (Index input = 0; input < std::ssize(declared_); ++input) {
      const Shape& shape = declared_[input];
      for (Index axis = first; axis < std::min(last, std::ssize(shape)); ++axis)
        pending.push_back({input, axis, shape[axis], std::ssize(shape)});
    }
    for (const auto key_of : kGroupings) {
      std::map<Shape, Axes> groups;
      for (const Axis& axis : pending) groups[key_of(axis)].push_back(axis);
      if (groups.size() > kMostGroupsTried) continue;
      pending.clear();
      for (auto& entry : groups) {
        Axes& group = entry.second;
        if (std::ranges::none_of(changes, [&](Change change) { return accept(group, change); }))
          pending.insert(pending.end(), group.begin(), group.end());
      }
    }
    return pending;
  }

  void explain(const Axes& fixed) {
    std::set<Index> explained;
    for (const Axis& axis : fixed) {
      if (!explained.insert(axis.input).second) continue;
      found_.notes.push_back(fmt::format("a dynamic export cannot free the {} of '{}': {}", role_of(axis),
                                         graph_.inputs[axis.input].name, axis.obstacle));
    }
  }

  FreeAxes finish() {
    if (found_.other_shapes == declared_ || obstacle_to(found_.other_shapes)) found_.other_shapes.clear();
    return std::move(found_);
  }

 private:
  std::optional<std::string> obstacle_to(const std::vector<Shape>& shapes) {
    try {
      resize_inputs(graph_, shapes);
      return std::nullopt;
    } catch (const Error& error) {
      return Error(error.kind(), error.diagnostic(), {.layer = error.location().layer}).what();
    }
  }

  bool accept(Axes& group, Change change) {
    std::vector<Shape> shapes = declared_;
    for (const Axis& axis : group) {
      if (change(axis.size) == axis.size) return false;
      shapes[axis.input][axis.axis] = change(axis.size);
    }
    if (const std::optional<std::string> obstacle = obstacle_to(shapes)) {
      for (Axis& axis : group) axis.obstacle = axis.obstacle.empty() ? *obstacle : axis.obstacle;
      return false;
    }
    std::map<Index, std::string> names_by_size;
    for (const Axis& axis : group) {
      std::string& name = names_by_size[axis.size];
      if (name.empty()) name = new_name(role_of(axis));
      found_.names[axis.input][axis.axis] = name;
      found_.other_shapes[axis.input][axis.axis] = change(axis.size);
    }
    return true;
  }

  std::string new_name(std::string_view role) {
    const Index count = ++role_counts_[role];
    return count == 1 ? std::string(role) : fmt::format("{}{}", role, count);
  }

  Graph graph_;
  std::vector<Shape> declared_;
  std::map<std::string_view, Index> role_counts_;
  FreeAxes found_;
};

}  // namespace

FreeAxes find_free_axes(Graph graph, bool spatial) {
  // A sequence is steps x streams.
  const bool has_streams =
      std::ranges::any_of(graph.nodes, [](const Node& node) { return std::holds_alternative<op::Recurrent>(node.op); });
  Search search(std::move(graph));
  search.free(0, has_streams ? 2 : 1, kBatchChanges);
  if (spatial) search.explain(search.free(2, kMaxRank, kSpatialChanges));
  return search.finish();
}

}  // namespace netc::onnx
