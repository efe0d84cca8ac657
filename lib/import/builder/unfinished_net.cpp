#include "builder/unfinished_net.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "graph/axis_order.h"
#include "graph/uses.h"

namespace netc {
namespace {

ValueId turned(Builder& build, ValueId x, const Shape& order) {
  return std::ranges::is_sorted(order) ? x : build.transpose(x, order);
}

Tensor made_up(const Init& init, const Shape& shape, Draws& draws) {
  if (const auto* value = std::get_if<float>(&init)) return Tensor::filled(shape, *value);
  Tensor tensor = Tensor::uninitialized(shape);
  const auto fan = static_cast<float>(element_count(shape, 1, std::ssize(shape)));
  (std::get<Random>(init) == Random::kMsra ? fill_msra : fill_xavier)(tensor, fan, draws);
  return tensor;
}

}  // namespace

Shape AxisMap::outward(Index rank) const {
  Shape order = axis_range(0, rank);
  if (layout_ == ChannelOrder::kNhwc && rank > 2) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

Shape AxisMap::shown(const Shape& shape) const {
  Shape sizes = outward(std::ssize(shape));
  for (Index& size : sizes) size = shape[size];
  return sizes;
}

ValueId AxisMap::show(Builder& build, ValueId x) const { return turned(build, x, outward(build.rank(x))); }

ValueId AxisMap::take_in(Builder& build, ValueId x) const {
  return turned(build, x, inverse_of(outward(build.rank(x))));
}

NewLayer::NewLayer(Graph& graph, const AxisMap& axis_order, Values values, std::uint64_t seed)
    : Builder(graph, {std::ssize(graph.layers) - 1}),
      order(axis_order),
      bottoms(std::move(values)),
      written_(graph),
      draws_(seed) {}

Index NewLayer::axis_for(std::optional<Index> shown) const {
  return shown ? order.outward(rank(x()))[resolve_axis(*shown, order.shown(shape(x())))] : axis(x(), 1);
}

Shape NewLayer::spatial(std::string_view what, const Shape& sizes) const {
  const Index axes = rank(x()) - 2;
  if (axes < 1) fail(ErrorKind::kModel, "its input, {}, has no spatial axes", to_string(shape(x())));
  if (sizes.size() == 1) return Shape(axes, sizes[0]);
  if (std::ssize(sizes) != axes) {
    fail(ErrorKind::kModel, "it has {} values for its {}, and {} spatial axes; give one, or one for each", sizes.size(),
         what, axes);
  }
  return sizes;
}

ValueId NewLayer::weights(std::string_view what, const Init& init, const Shape& shape) {
  check_shape(shape);
  const auto record = [&](Tensor tensor) {
    const ValueId id = constant(std::move(tensor));
    written_.values[id].origin = {std::ssize(written_.layers) - 1, weight_count_++};
    return id;
  };
  const auto* given = std::get_if<Tensor>(&init);
  if (given == nullptr) return record(made_up(init, shape, draws_));

  const Shape expected = order.shown(shape);
  const bool is_joined =
      shape.size() > 2 && given->shape() == Shape{shape[0], element_count(shape, 1, std::ssize(shape))};
  if (!given->has_values() || (given->shape() != expected && !is_joined)) {
    fail(ErrorKind::kModel, "its {} must be {}, and what is given is {}", what, to_string(expected),
         given->has_values() ? to_string(given->shape()) : "empty");
  }
  const ValueId id = record(copy_of(*given));
  return order.take_in(*this, is_joined ? reshape(id, 0, 2, expected) : id);
}

UnfinishedNet::UnfinishedNet(std::string name, ChannelOrder layout, std::uint64_t seed)
    : graph_{.name = std::move(name)}, order_(layout), seed_(seed) {}

void UnfinishedNet::add_input(const std::string& name, const Shape& shape) {
  if (name.empty()) fail(ErrorKind::kModel, "an input has no name; give it one");
  add({"Input", name, {}, {{"shape", shape}}},
      [&](NewLayer& layer) { return Values{order_.take_in(layer, graph_.add_input(name, shape))}; });
}

std::string UnfinishedNet::add(Heading heading, const std::function<Values(NewLayer&)>& make) {
  std::string name = heading.name.empty() ? name_for(heading.type) : heading.name;
  const std::size_t layers = graph_.layers.size();
  const std::size_t values = graph_.values.size();
  const std::size_t nodes = graph_.nodes.size();
  try {
    within({.layer = name}, [&] {
      require_unused(name);
      Values bottoms = map_each(heading.bottoms, [&](const std::string& bottom) { return value_of(bottom); });
      graph_.layers.push_back({name, heading.type, 0, heading.bottoms, {name}, heading.parameters.dump()});
      constexpr std::uint64_t kOddMixer = 0x9E3779B97F4A7C15;  // So that no two nearby seeds share a layer's values.
      NewLayer layer(graph_, order_, std::move(bottoms), seed_ * kOddMixer + layers);
      const Values tops = make(layer);
      if (tops.size() > 1) {
        require_unused(graph_.layers.back().outputs.emplace_back(second_top(name)));
        blobs_[second_top(name)] = tops[1];
      }
      blobs_[name] = tops[0];
    });
  } catch (...) {
    graph_.layers.resize(layers);
    graph_.values.resize(values);
    graph_.nodes.resize(nodes);
    throw;
  }
  ++type_counts_[heading.type];
  return name;
}

Graph UnfinishedNet::finish(std::vector<std::string> outputs) const {
  if (graph_.layers.empty()) fail(ErrorKind::kModel, "the net is empty; add an input and a layer");
  if (outputs.empty()) {
    std::set<std::string> read;
    for (const SourceLayer& layer : graph_.layers) read.insert(layer.inputs.begin(), layer.inputs.end());
    for (const SourceLayer& layer : graph_.layers)
      std::ranges::copy_if(layer.outputs, std::back_inserter(outputs), [&](auto& top) { return !read.contains(top); });
  }
  Graph graph = graph_;
  for (const std::string& name : outputs) {
    const ValueId value = value_of(name);
    const auto writes = [&](const SourceLayer& layer) { return std::ranges::count(layer.outputs, name) > 0; };
    Builder build(graph, {std::ranges::find_if(graph.layers, writes) - graph.layers.begin()});
    if (std::ranges::count(graph.outputs, name, &Port::name) == 0)
      graph.outputs.push_back({name, order_.show(build, value)});
  }
  remove_unused(graph);
  return graph;
}

ValueId UnfinishedNet::value_of(const std::string& blob) const {
  const auto found = blobs_.find(blob);
  if (found == blobs_.end())
    fail(ErrorKind::kModel, "there is no blob '{}'; give a name that this builder returned", blob);
  return found->second;
}

void UnfinishedNet::require_unused(const std::string& name) const {
  if (blobs_.contains(name)) fail(ErrorKind::kModel, "there is a blob '{}' already; choose another name", name);
}

std::string UnfinishedNet::name_for(const std::string& type) const {
  std::string stem = type;
  for (char& letter : stem) letter = static_cast<char>(std::tolower(letter));
  const auto counted = type_counts_.find(type);
  Index number = counted == type_counts_.end() ? 1 : counted->second + 1;
  while (blobs_.contains(stem + std::to_string(number))) ++number;
  return stem + std::to_string(number);
}

}  // namespace netc
