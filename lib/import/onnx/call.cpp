#include "onnx_import/call.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "graph/rule_checks.h"

namespace netc::onnx_import {
namespace {

// Far past any size, and safe to add to and to multiply by one.
Index bounded(double number) {
  return static_cast<Index>(std::fmin(std::fmax(number, -2.0 * kMaxElements), 2.0 * kMaxElements));
}

void require_few(Index count) {
  require(count <= kMaxSymbols, "it takes a list of {} sizes, past the limit of {}", count, kMaxSymbols);
}

}  // namespace

Operand operand_of(Net& net, const Shape& shape, const Sizes& numbers, ElementType type) {
  const auto is_plain = [&](const Size& each) {
    return each.is_fixed() && (type == ElementType::kFloat32 || std::abs(*each.number()) <= kMaxExactInteger);
  };
  Operand result{.type = type, .is_symbolic = !std::ranges::all_of(numbers, is_plain)};
  std::vector<float> values;
  for (const Size& each : numbers) {
    values.push_back(result.is_symbolic ? static_cast<float>(net.add_symbol(each))
                                        : static_cast<float>(*single(each).number()));
    if (type != ElementType::kFloat32) result.largest = std::max(result.largest, std::abs(net.present_value(each)));
  }
  result.value = net.graph.add_constant(Tensor(shape, values));
  return result;
}

Operand operand_of(Net& net, const StoredTensor& tensor) {
  if (!tensor.exact.empty()) {
    require_few(std::ssize(tensor.exact));
    return operand_of(net, tensor.values.shape(), {tensor.exact.begin(), tensor.exact.end()}, tensor.type);
  }
  Operand result{net.graph.add_constant(tensor.values), tensor.type};
  if (tensor.type == ElementType::kFloat32) return result;
  for (const double value : tensor.values.values()) result.largest = std::max(result.largest, std::abs(value));
  return result;
}

Sizes numbers_of(Net& net, const Operand& operand) {
  const Tensor& known = *net.constant(operand.value);
  require_few(known.size());
  return map_each(known.values(),
                  [&](float value) { return operand.is_symbolic ? net.symbol(static_cast<Index>(value)) : value; });
}

ValueId value_of(SizedBuilder& build, const Operand& operand) {
  if (!operand.is_symbolic) return operand.value;
  return build.reshape_to(build.vector_of(numbers_of(build.net(), operand)), build.sizes(operand.value));
}

Call::Call(Net& net, LayerId layer, const OnnxNode& node, std::vector<Operand> inputs, Index opset,
           TensorReader& tensors)
    : SizedBuilder(net, {layer}),
      node_(node),
      inputs_(std::move(inputs)),
      opset_(opset),
      tensors_(tensors),
      read_inputs_(inputs_.size()),
      read_attributes_(node.attributes.size()) {}

const Operand& Call::operand(Index input) {
  require(has(input), "it lacks its input {}", input);
  read_inputs_[input] = true;
  return inputs_[input];
}

Sizes Call::numbers(Index input) {
  if (!is_known(input))
    fail(ErrorKind::kModel, "its input '{}' must follow from constants and sizes alone", node_.inputs[input]);
  return numbers_of(net(), operand(input));
}

Shape Call::integers(Index input) {
  return map_each(numbers(input), [&](const Size& each) {
    require(each.is_fixed(), "its input '{}' depends on a free axis; export the model with fixed sizes",
            node_.inputs[input]);
    return bounded(*each.number());
  });
}

double Call::number(Index input, double otherwise) {
  if (!has(input)) return otherwise;
  lone_integer(input);  // For its checks.
  return *numbers(input)[0].number();
}

Index Call::lone_integer(Index input) {
  const Shape all = integers(input);
  require(all.size() == 1, "its input '{}' must be one number", node_.inputs[input]);
  return all[0];
}

const Attribute* Call::attribute(std::string_view name) {
  const auto found = std::ranges::find(node_.attributes, name, &Attribute::name);
  if (found == node_.attributes.end()) return nullptr;
  read_attributes_[found - node_.attributes.begin()] = true;
  return &*found;
}

const Attribute* Call::attribute_of_kind(std::string_view name, Attribute::Kind kind) {
  const Attribute* found = attribute(name);
  require(found == nullptr || found->kind == kind, "its attribute '{}' is of the wrong type", name);
  return found;
}

Index Call::integer(std::string_view name, std::optional<Index> otherwise) {
  if (const Attribute* found = attribute_of_kind(name, Attribute::kInteger))
    return bounded(static_cast<double>(found->integers[0]));
  if (!otherwise) fail(ErrorKind::kModel, "it lacks the attribute '{}'", name);
  return *otherwise;
}

float Call::real(std::string_view name, float otherwise) {
  const Attribute* found = attribute_of_kind(name, Attribute::kReal);
  return found != nullptr ? found->reals[0] : otherwise;
}

std::string_view Call::text(std::string_view name, std::string_view otherwise) {
  const Attribute* found = attribute_of_kind(name, Attribute::kText);
  return found != nullptr && !found->texts[0].empty() ? found->texts[0] : otherwise;
}

Shape Call::integers(std::string_view name, Shape otherwise) {
  const Attribute* found = attribute_of_kind(name, Attribute::kIntegers);
  if (found == nullptr || found->integers.empty()) return otherwise;
  return map_each(found->integers, [](Index each) { return bounded(static_cast<double>(each)); });
}

std::vector<float> Call::reals(std::string_view name) {
  const Attribute* found = attribute_of_kind(name, Attribute::kReals);
  return found != nullptr ? found->reals : std::vector<float>();
}

Index Call::choice(std::string_view name, const Names& choices) {
  const std::string_view chosen = text(name, choices[0]);
  const auto found = std::ranges::find(choices, chosen);
  require(found != choices.end(), "its {} '{}' is not supported; use one of {}", name, chosen,
          fmt::join(choices, ", "));
  return found - choices.begin();
}

void Call::pass_over(const Names& names) {
  for (const std::string_view name : names) attribute(name);
}

void Call::give(ValueId value, std::optional<ElementType> type, std::optional<double> largest) {
  Operand result{value, type ? *type : operand().type};
  if (result.type != ElementType::kFloat32 && result.type != ElementType::kBool) {
    for (const Operand& input : inputs_) {
      if (!input.is_symbolic || input.largest <= kMaxExactInteger)
        result.largest = std::max(result.largest, input.largest);
    }
    result.largest = largest.value_or(result.largest);
    rules::require_exact("its integers", result.largest);
  }
  results_.push_back(result);
}

std::vector<Operand> Call::finish() {
  for (std::size_t i = 0; i < read_attributes_.size(); ++i)
    require(read_attributes_[i], "its attribute '{}' is not supported", node_.attributes[i].name);
  for (Index i = 0; i < input_count(); ++i)
    require(read_inputs_[i] || !has(i), "its input '{}' is not supported", node_.inputs[i]);
  for (Index i = std::ssize(results_); i < std::ssize(node_.outputs); ++i)
    require(!wants(i), "its output '{}' is not supported", node_.outputs[i]);
  net().catch_up();
  return std::move(results_);
}

}  // namespace netc::onnx_import
