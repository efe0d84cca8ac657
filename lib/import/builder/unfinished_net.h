#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "graph/builder.h"
#include "graph/random_weights.h"
#include "netc/net_builder.h"

namespace netc {

// The graph keeps its channels second in both layouts. The back ends choose their own order, so turning costs nothing.
class AxisMap {
 public:
  explicit AxisMap(ChannelOrder layout) : layout_(layout) {}

  // The order for op::Transpose to the user's axes.
  Shape outward(Index rank) const;

  Shape shown(const Shape& shape) const;
  ValueId show(Builder& build, ValueId x) const;
  ValueId take_in(Builder& build, ValueId x) const;

 private:
  ChannelOrder layout_;
};

// What a layer is made with, while it is being added.
class NewLayer : public Builder {
 public:
  NewLayer(Graph& graph, const AxisMap& axis_order, Values values, std::uint64_t seed);

  ValueId x() const { return bottoms.front(); }
  Index channels() const { return size(x(), 1); }
  // The graph's axis for the user's, or that of the channels.
  Index axis_for(std::optional<Index> shown) const;
  // A value for each of x's spatial axes.
  Shape spatial(std::string_view what, const Shape& sizes) const;

  // The layer's next weights, in this shape. Given ones may also come with their axes from the second on joined.
  ValueId weights(std::string_view what, const Init& init, const Shape& shape);

  const AxisMap& order;
  const Values bottoms;

 private:
  Graph& written_;
  Draws draws_;
  Index weight_count_ = 0;
};

// The layers so far, and the names of their blobs.
class UnfinishedNet {
 public:
  struct Heading {
    std::string type;
    std::string name;  // If empty, one is made from the type.
    std::vector<std::string> bottoms;
    nlohmann::ordered_json parameters = nlohmann::ordered_json::object();
  };

  UnfinishedNet(std::string name, ChannelOrder layout, std::uint64_t seed);

  void add_input(const std::string& name, const Shape& shape);
  // Gives the name of its first top, which is its own.
  std::string add(Heading heading, const std::function<Values(NewLayer&)>& make);
  static std::string second_top(const std::string& layer) { return layer + "_indices"; }

  Shape shape(const std::string& blob) const { return order_.shown(graph_.shape(value_of(blob))); }
  Graph finish(std::vector<std::string> outputs) const;

 private:
  ValueId value_of(const std::string& blob) const;
  void require_unused(const std::string& name) const;
  std::string name_for(const std::string& type) const;

  Graph graph_;
  AxisMap order_;
  std::uint64_t seed_;
  std::map<std::string, ValueId> blobs_;
  std::map<std::string, Index> type_counts_;
};

}  // namespace netc
