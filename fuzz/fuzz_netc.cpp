#include "base/bytes.h"
#include "exercise.h"
#include "format/envelope.h"
#include "format/header.h"
#include "format/netc_file.h"
#include "graph/shape_rules.h"
#include "mutation.h"

namespace netc::fuzz {
namespace {

// The same contents under a right preamble, so that mutations get past the checksum.
std::string resealed(std::string_view file) {
  constexpr std::size_t kHeaderSizeOffset = 20;
  constexpr std::size_t kHeaderOffset = 32;
  if (file.size() < kHeaderOffset) return {};
  const std::string_view header =
      file.substr(kHeaderOffset, read_unaligned<std::uint32_t>(file.data() + kHeaderSizeOffset));
  const std::size_t header_end = kHeaderOffset + header.size();
  const std::string_view weights =
      file.substr(std::min(file.size(), header_end + stored::padding_after(header_end).size()));
  return stored::seal(header, {weights}).append(weights);
}

template <class T>
void change(T& member, Dice& dice) {
  if constexpr (HasFields<T>) {
    constexpr Index kCount = std::tuple_size_v<decltype(T::fields())>;
    Index chosen = dice.below(std::max<Index>(kCount, 1));
    for_each_field(member, [&](std::string_view /*name*/, auto& each) {
      if (chosen-- == 0) change(each, dice);
    });
  } else if constexpr (std::is_enum_v<T>) {
    member = static_cast<T>(dice.below(std::ssize(names(member))));
  } else if constexpr (std::is_same_v<T, bool>) {
    member = !member;
  } else if constexpr (std::is_same_v<T, float>) {
    member = dice.real();
  } else if constexpr (std::is_same_v<T, Index>) {
    member = dice.integer();
  } else if (!member.empty() && dice.below(8) == 0) {
    member.pop_back();
  } else {
    change(member.empty() || dice.below(8) == 0 ? member.emplace_back() : dice.one_of(member), dice);
  }
}

// Changes one attribute, input or shape, and lets the other shapes follow.
std::string edit(std::string_view input, Dice& dice) {
  const std::string file = resealed(input);
  Graph graph = parse_netc(file, nullptr).graph;
  if (graph.nodes.empty()) return {};
  Node& chosen = dice.one_of(graph.nodes);
  ValueId& id = dice.one_of(chosen.inputs);
  if (dice.below(2) == 0) {
    std::visit([&](auto& op) { change(op, dice); }, chosen.op);
  } else if (dice.below(3) == 0) {
    id = dice.below(std::ssize(graph.values));
  } else {
    Value& value = graph.values[id];
    change(value.shape, dice);
    check_shape(value.shape);
    if (value.constant && element_count(value.shape) > 10'000) return {};
    if (value.constant) value.constant = Tensor::filled(value.shape, dice.real());
  }
  for (const Node& node : graph.nodes) {
    const std::vector<Shape> shapes = output_shapes(node.op, graph.shapes(node.inputs));
    if (shapes.size() != node.outputs.size()) return {};
    for (std::size_t i = 0; i < shapes.size(); ++i) graph.values[node.outputs[i]].shape = shapes[i];
  }
  const stored::Encoded encoded = stored::encode({graph});
  std::string edited = stored::seal(encoded.header, encoded.weights);
  for (const std::string_view part : encoded.weights) edited += part;
  return edited;
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  return mutate(data, size, max_size, seed, edit);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  allow_refusal([&] { stored::unseal(as_text(data, size)); });
  const std::string file = resealed(as_text(data, size));
  allow_refusal([&] { exercise_graph(parse_netc(file, nullptr).graph); });
  return 0;
}

}  // namespace netc::fuzz
