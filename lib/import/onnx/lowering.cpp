#include "onnx_import/lowering.h"

#include <algorithm>
#include <functional>
#include <set>

#include "onnx_import/rules.h"

namespace netc::onnx_import {
namespace {

constexpr std::string_view kIf = "If";

const std::map<std::string_view, Rule>& all_rules() {
  static const std::map<std::string_view, Rule> all = [] {
    std::map<std::string_view, Rule> rules;
    for (const auto part : {activation_rules, arithmetic_rules, constant_rules, convolution_rules, grid_rules,
                            index_rules, movement_rules, normalization_rules, pooling_rules, product_rules,
                            recurrent_rules, reduction_rules, resizing_rules}) {
      for (const Rule& rule : part()) rules.emplace(rule.type, rule);
    }
    return rules;
  }();
  return all;
}

std::optional<Diagnostic> refusal_of(const std::string& type) {
  if (type == kIf || all_rules().contains(type)) return {};
  for (const std::string_view part : {"Quantize", "Dequantize", "QLinear", "Integer"}) {
    if (type.find(part) != std::string::npos)
      return diagnose("{} is a quantised operator; use the float model that this one was made from", type);
  }
  if (type == "Loop" || type == "Scan")
    return diagnose("{} is control flow that does not fold; choose outputs that come before it, with {}", type,
                    Option::kOutputs);
  return diagnose("the operator {} is not supported; choose outputs that come before it, with {}", type,
                  Option::kOutputs);
}

// With those that its graphs read.
void add_reads(const OnnxNode& node, Names& reads) {
  reads.insert(reads.end(), node.inputs.begin(), node.inputs.end());
  for (const Attribute& attribute : node.attributes) {
    for (const OnnxGraph& inner : attribute.graphs) {
      for (const OnnxNode& each : inner.nodes) add_reads(each, reads);
      for (const Declaration& output : inner.outputs) reads.push_back(output.name);
    }
  }
}

// The nodes that these names need, each after those that it reads. Depth first, which keeps a branch's nodes together.
Shape needed_nodes(const OnnxGraph& graph, const Names& wanted) {
  std::map<std::string_view, Index> writers;
  for (Index i = 0; i < std::ssize(graph.nodes); ++i) {
    for (const std::string_view output : graph.nodes[i].outputs)
      require(output.empty() || writers.emplace(output, i).second, "two of its nodes write '{}'", output);
  }
  Shape order;
  std::vector<bool> seen(graph.nodes.size());
  std::vector<std::pair<Index, bool>> stack;  // Each node, and whether its inputs are done.
  const auto push_writers = [&](const Names& names) {
    for (auto name = names.rbegin(); name != names.rend(); ++name) {
      if (const auto writer = writers.find(*name); writer != writers.end()) stack.emplace_back(writer->second, false);
    }
  };
  for (push_writers(wanted); !stack.empty();) {
    const auto [node, is_ready] = stack.back();
    stack.pop_back();
    if (is_ready) order.push_back(node);
    if (seen[node]) continue;
    seen[node] = true;
    stack.emplace_back(node, true);
    Names reads;
    add_reads(graph.nodes[node], reads);
    push_writers(reads);
  }
  return order;
}

class Lowering {
 public:
  Lowering(const OnnxModel& model, TensorReader& tensors)
      : model_(model), tensors_(tensors), initializers_(model.graph.initializers) {}

  Lowered run(const std::vector<Shape>& shapes, const Names& outputs) {
    const OnnxGraph& graph = model_.graph;
    for (std::size_t i = 0; i < shapes.size(); ++i) add_input(graph.inputs[i], shapes[i]);
    Lowered result;
    std::map<Index, Diagnostic> errors;
    for (const Index layer : needed_nodes(graph, outputs)) {
      const OnnxNode& node = graph.nodes[layer];
      if (std::optional<Diagnostic> refusal = refusal_of(node.type)) {
        errors[layer] = std::move(*refusal);
        result.may_depend_on_sizes = false;
      }
      Names reads;
      add_reads(node, reads);
      bool is_lost = errors.contains(layer) ||
                     std::ranges::any_of(reads, [&](std::string_view name) { return lost_.contains(name); });
      try {
        if (!is_lost) lower(node, layer);
      } catch (const Error& error) {
        if (error.kind() == ErrorKind::kFile) throw;
        errors[layer] = error.diagnostic();
        is_lost = true;
      }
      if (is_lost) lost_.insert(node.outputs.begin(), node.outputs.end());
      lost_.erase("");
    }
    for (auto& [layer, error] : errors) {
      error.location.layer = graph.nodes[layer].name;
      result.errors.push_back(std::move(error));
    }
    if (!errors.empty()) return result;
    SizedBuilder build(net_, {});
    for (const std::string_view name : outputs) {
      const Operand output = find(name);
      const ValueId value = value_of(build, output);
      net_.graph.outputs.push_back({.name = std::string(name), .value = value, .type = output.type});
    }
    net_.catch_up();
    result.graph = std::move(net_.graph);
    return result;
  }

 private:
  void add_input(const Declaration& input, const Shape& shape) {
    within({.layer = std::string(input.name)}, [&] {
      require(input.type != 0 && input.type != kDoubleType,
              "this input is no tensor of float32, float16, integers or bool");
      const bool keeps_rank = input.sizes && input.sizes->size() == shape.size();
      const ValueId value =
          net_.add_input(std::string(input.name), shape, keeps_rank ? *input.sizes : Shape(shape.size()));
      require(operands_.emplace(input.name, Operand{value, element_type(input.type)}).second,
              "two inputs have this name");
    });
  }

  Operand find(std::string_view name) {
    if (name.empty()) return {};
    if (const auto known = operands_.find(name); known != operands_.end()) return known->second;
    const auto stored = initializers_.find(name);
    require(stored != initializers_.end(), "'{}' is read, but is no input, initializer or earlier node's output", name);
    return operands_[name] = operand_of(net_, tensors_.read(stored->second));
  }

  void lower(const OnnxNode& node, LayerId layer) {
    if (std::optional<Diagnostic> refusal = refusal_of(node.type)) throw Error(ErrorKind::kModel, std::move(*refusal));
    std::vector<Operand> inputs = map_each(node.inputs, [&](std::string_view name) { return find(name); });
    std::vector<Operand> results;
    if (node.type != kIf) results = move_symbols(node, layer, inputs);
    if (results.empty()) {
      Call call(net_, layer, node, std::move(inputs), model_.opset, tensors_);
      if (node.type == kIf) {
        lower_branch(call, layer);
      } else if (!calculate_sizes(call)) {
        all_rules().at(node.type).lower(call);
      }
      results = call.finish();
    }
    for (std::size_t i = 0; i < std::min(results.size(), node.outputs.size()); ++i)
      operands_[node.outputs[i]] = results[i];
    require(std::ssize(net_.graph.values) <= kMaxEntries, "the model lowers to more than {} values", kMaxEntries);
  }

  // Has the operator move the symbols' positions in place of their values. Gives nothing if that does not apply.
  std::vector<Operand> move_symbols(const OnnxNode& node, LayerId layer, std::vector<Operand> inputs) {
    const Rule& rule = all_rules().at(node.type);
    std::vector<std::reference_wrapper<Operand>> moved;
    for (Index i = 0; i < std::ssize(inputs); ++i) {
      if (i < rule.moved_inputs || (i == 2 && rule.moves_third && inputs[i].value >= 0)) moved.emplace_back(inputs[i]);
    }
    const auto is_small_constant = [&](const Operand& each) {
      const Tensor* known = each.value < 0 ? nullptr : net_.constant(each.value);
      return known != nullptr && known->size() <= kMaxSymbols;
    };
    const auto is_symbolic = [](const Operand& each) { return each.is_symbolic; };
    const bool has_own_filler = std::ranges::count(node.attributes, "value", &Attribute::name) > 0;
    if (has_own_filler || std::ranges::none_of(moved, is_symbolic) || !std::ranges::all_of(moved, is_small_constant))
      return {};
    const ElementType type = inputs[0].type;
    Sizes symbols{0};  // What pads by default is then its own position.
    for (Operand& each : moved) {
      const Sizes own = numbers_of(net_, each);
      const Shape positions = axis_range(std::ssize(symbols), std::ssize(symbols) + std::ssize(own));
      symbols.insert(symbols.end(), own.begin(), own.end());
      each = {net_.graph.add_constant(Tensor(net_.graph.shape(each.value), {positions.begin(), positions.end()}))};
    }
    Call call(net_, layer, node, inputs, model_.opset, tensors_);
    rule.lower(call);
    const std::vector<Operand> results = call.finish();
    if (!std::ranges::all_of(results, is_small_constant)) return {};
    return map_each(results, [&](const Operand& result) {
      const Tensor positions = *net_.constant(result.value);
      return operand_of(net_, positions.shape(),
                        map_each(positions.values(), [&](float at) { return symbols[static_cast<Index>(at)]; }), type);
    });
  }

  void lower_branch(Call& call, LayerId layer) {
    require(call.is_known(0) && !call.operand().is_symbolic,
            "If is control flow that does not fold; export the model without it, or with fixed sizes");
    const Attribute* yes = call.attribute("then_branch");
    const Attribute* no = call.attribute("else_branch");
    const Attribute* taken = call.number(0, 0) != 0 ? yes : no;
    require(taken != nullptr && taken->graphs.size() == 1, "it lacks a branch");
    const OnnxGraph& branch = taken->graphs[0];
    for (const auto& [name, tensor] : branch.initializers) {
      initializers_[name] = tensor;
      operands_.erase(name);  // An earlier branch may have had the name.
    }
    const Names outputs = map_each(branch.outputs, &Declaration::name);
    for (const Index inner : needed_nodes(branch, outputs)) lower(branch.nodes[inner], layer);
    for (const std::string_view output : outputs) {
      require(!output.empty(), "an output of its branch has no name");
      call.give(find(output));
    }
  }

  const OnnxModel& model_;
  TensorReader& tensors_;
  std::map<std::string_view, std::string_view> initializers_;
  Net net_;
  std::map<std::string_view, Operand> operands_;
  std::set<std::string_view> lost_;  // The outputs of nodes that are refused, and what follows from them.
};

}  // namespace

Names supported_operators() {
  Names types = map_each(all_rules(), [](const auto& entry) { return entry.first; });
  types.insert(std::ranges::lower_bound(types, kIf), kIf);
  return types;
}

Lowered lower_model(const OnnxModel& model, const std::vector<Shape>& shapes, const Names& outputs,
                    TensorReader& tensors) {
  return Lowering(model, tensors).run(shapes, outputs);
}

}  // namespace netc::onnx_import
