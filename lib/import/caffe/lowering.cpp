#include "caffe/lowering.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "caffe/unknown_fields.h"

namespace netc::caffe {
namespace {

// A fork's or a Python layer without bottoms can only be a data layer.
constexpr LayerType kOtherDataLayer{.bottoms = {0}, .tops = {0, kAny}};

std::optional<Diagnostic> count_fault(std::string_view what, int count, Count allowed) {
  if (count >= allowed.least && count <= allowed.most) return {};
  const std::string wanted = allowed.least == allowed.most ? std::to_string(allowed.least)
                             : allowed.most == kAny        ? fmt::format("{} or more", allowed.least)
                                                           : fmt::format("{} to {}", allowed.least, allowed.most);
  return diagnose("it has {} {} blobs, where its type takes {}; correct its '{}' fields", count, what, wanted, what);
}

OptionUse size_remedy(std::string_view name, const std::optional<Shape>& shape) {
  return {Option::kInputShape, shape && shape->size() != 4 ? "SIZE,SIZE,..." : "N,C,H,W", std::string(name)};
}

// In Caffe, force_backward overrules a layer's propagate_down.
bool propagates_down(const Net& net, LayerId id, Index bottom) {
  const auto& flags = net.layers[id].definition.propagate_down();
  return net.header.force_backward() || bottom >= flags.size() || flags[static_cast<int>(bottom)];
}

}  // namespace

Lowering::Lowering(const Net& net, Surroundings& surroundings, bool wants_values)
    : net_(net),
      surroundings_(surroundings),
      graph_(surroundings.graph),
      options_(surroundings.options),
      wants_values_(wants_values),
      tasks_(net.layers.size()) {
  for (const DeclaredInput& input : net_inputs(net)) {
    require(!blobs_.contains(input.name), "it declares the input '{}' twice; remove one", input.name);
    declare_input(input, {net.file}, {});
  }
  for (LayerId id = 0; id < std::ssize(net.layers); ++id) add_layer(id);
  const std::unordered_set<std::string_view> inputs(input_names_.begin(), input_names_.end());
  for (const auto& [name, shape] : options_.input_shapes) {
    require(inputs.contains(name), "{} names '{}', which is no input; the inputs are {}", Option::kInputShape, name,
            list_names(input_names_));
  }
  add_outputs();
}

void Lowering::refuse(LayerId id, const Error& error) {
  tasks_[id].errors.push_back(error.within(net_.locate(net_.layers[id])));
}

void Lowering::declare_input(const DeclaredInput& input, const Location& location, std::vector<Index> needs) {
  const auto given = options_.input_shapes.find(std::string(input.name));
  const std::optional<Shape> shape = given == options_.input_shapes.end() ? input.shape : given->second;
  Task& task = tasks_.emplace_back(Task{.needs = std::move(needs)});
  ValueId value = kUnknownValue;
  try {
    require(shape.has_value(), "the file declares no usable size");
    require(std::ranges::all_of(*shape, [](Index size) { return size > 0; }), "its size, {}, is left open",
            to_string(*shape));
    value = graph_.add_input(std::string(input.name), *shape);
  } catch (const Error& error) {
    task.errors.emplace_back(
        ErrorKind::kModel,
        diagnose("input '{}': {}; give its size with {}", input.name, error.cause(), size_remedy(input.name, shape)),
        location);
    graph_.add_input(std::string(input.name), {0});  // If no output needs it, it keeps its place among the inputs.
  }
  input_names_.push_back(input.name);
  blobs_.write(input.name, {value, std::ssize(tasks_) - 1});
}

void Lowering::add_layer(LayerId id) {
  const pb::LayerParameter& definition = net_.layers[id].definition;
  const LayerType* custom = find_custom_type(definition, options_);
  const LayerType* type = tasks_[id].type = custom != nullptr ? custom : find_type(id);
  if (type != nullptr && type != custom) check_fields(id);
  const Values bottoms = read_bottoms(id);
  if (type == nullptr) return write_tops(id, bottoms, {}, false);

  const auto bottom_fault = count_fault("bottom", definition.bottom_size(), type->bottoms);
  const auto top_fault = count_fault("top", definition.top_size(), type->tops);
  if (bottom_fault) refuse(id, *bottom_fault);
  if (top_fault) refuse(id, *top_fault);
  if (bottom_fault || top_fault || definition.top().empty() || std::ranges::count(bottoms, kUnknownValue) > 0) {
    return write_tops(id, bottoms, {}, false);
  }
  try {
    lower(id, bottoms);
    tasks_[id].is_lowered = true;
  } catch (const Error& error) {
    // A cause without a remedy is a shape rule's, which another input size may satisfy.
    const auto input = std::ranges::find_if(
        graph_.inputs, [&](const Port& port) { return element_count(graph_.shape(port.value)) > 0; });
    const bool is_shape_rule = error.diagnostic().remedy.empty() && input != graph_.inputs.end();
    refuse(id, is_shape_rule ? diagnose("{}; check the layer's parameters, or set the input's size with {}",
                                        error.diagnostic().cause, size_remedy(input->name, graph_.shape(input->value)))
                             : error.diagnostic());
    write_tops(id, bottoms, {}, false);
  }
}

const LayerType* Lowering::find_type(LayerId id) {
  const pb::LayerParameter& definition = net_.layers[id].definition;
  if (net_.find_own_type != nullptr) return net_.find_own_type(definition.type());
  const auto alias = options_.layer_aliases.find(definition.type());
  const LayerType* type = find_layer_type(alias == options_.layer_aliases.end() ? definition.type() : alias->second);
  if (definition.bottom().empty() && (type == nullptr || type->name == "Python")) return &kOtherDataLayer;
  if (type != nullptr) return type;
  // A type that is only near another, as Blip is to Clip, is no reason to suggest that one.
  const LayerType* respelt = find_layer_type_loosely(definition.type());
  const OptionUse alias_for_it{Option::kLayerAlias, std::string(respelt == nullptr ? "TYPE" : respelt->name),
                               definition.type()};
  refuse(id,
         definition.type().empty()
             ? diagnose("it has no type; add one")
             : diagnose("its type '{}' is not supported; if it is another name for one that 'netc layers' lists, use "
                        "{}, or end the net before it with {}",
                        definition.type(), alias_for_it, Option::kOutputs));
  return nullptr;
}

void Lowering::check_fields(LayerId id) {
  const LayerType& type = *tasks_[id].type;
  if (net_.is_binary && needs_prototxt(type)) {
    return refuse(id, "forks store this type's parameters in different ways; name the model's prototxt too");
  }
  for (const UnknownField& field : net_.layers[id].unknown_fields) {
    if (could_change_result(field, &type)) refuse(id, unknown_field_error(field, net_));
  }
}

Values Lowering::read_bottoms(LayerId id) {
  Builder builder(graph_, {id});
  Values bottoms;
  for (const std::string& name : net_.layers[id].definition.bottom()) {
    // A net for training may have no data layer for any other phase.
    if (!blobs_.contains(name) && options_.input_shapes.contains(name)) declare_input({name}, {net_.file}, {});
    if (blobs_.contains(name)) {
      const ValueId value = blobs_.read(name, builder, tasks_[id].needs);
      const bool detaches = value != kUnknownValue && !propagates_down(net_, id, std::ssize(bottoms));
      bottoms.push_back(detaches ? builder.detach(value) : value);
      continue;
    }
    const std::string_view near = suggestions_++ < kMaxSuggestions ? nearest(name, blobs_.names()) : "";
    refuse(id, diagnose(
                   "it reads the blob '{}', which no earlier layer of this phase makes{}; correct the name, or make it "
                   "an input with {}",
                   name, near.empty() ? "" : fmt::format(" (the nearest is '{}')", near), size_remedy(name, {})));
    bottoms.push_back(kUnknownValue);
    input_names_.push_back(name);
  }
  return bottoms;
}

void Lowering::lower(LayerId id, const Values& bottoms) {
  const pb::LayerParameter& definition = net_.layers[id].definition;
  const Location location = net_.locate(net_.layers[id]);
  if (tasks_[id].type->is_source()) {
    for (const DeclaredInput& input : layer_inputs(definition, options_)) {
      require(!blobs_.contains(input.name), "it declares the input '{}' a second time; remove one", input.name);
      declare_input(input, location, {id});
    }
    return;
  }
  Layer layer(surroundings_, id, net_.layers[id], bottoms);
  const Values tops = tasks_[id].type->lower(layer);
  require(std::ssize(tops) >= definition.top_size(),
          "it has {} tops, but gives only {} with these parameters; remove the others", definition.top_size(),
          tops.size());
  for (const Diagnostic& warning : layer.warnings())
    tasks_[id].warnings.emplace_back(ErrorKind::kModel, warning, location);
  if (wants_values_ && layer.refusal()) refuse(id, *layer.refusal());
  write_tops(id, bottoms, tops, layer.shares_memory());
}

// `tops` is empty for a layer that failed.
void Lowering::write_tops(LayerId id, const Values& bottoms, const Values& tops, bool shares_memory) {
  const pb::LayerParameter& definition = net_.layers[id].definition;
  std::unordered_map<std::string_view, ValueId> read;
  for (int i = 0; i < definition.bottom_size(); ++i) read.emplace(definition.bottom(i), bottoms[i]);
  for (int i = 0; i < definition.top_size(); ++i) {
    const std::string& name = definition.top(i);
    BlobValue written{tops.empty() ? kUnknownValue : tops[i], id};
    const auto before = read.find(name);
    if (before != read.end() && before->second != kUnknownValue) {
      // Work in place keeps the shape, so the layers after a failed one can still be checked.
      if (tops.empty()) written.value = before->second;
      const bool keeps_shape = graph_.shape(written.value) == graph_.shape(before->second);
      keeps_shape ? blobs_.write_in_place(name, written) : blobs_.write(name, written);
      continue;
    }
    if (before == read.end() && blobs_.contains(name) && !tops.empty()) {
      refuse(id, diagnose("it makes the blob '{}', which exists already; give its top another name", name));
    }
    shares_memory ? blobs_.write_view(name, written, definition.bottom(0), written.value == bottoms[0])
                  : blobs_.write(name, written);
  }
}

std::vector<std::string_view> Lowering::wanted_outputs() const {
  if (options_.outputs.empty()) return default_outputs(net_, blobs_.names());
  std::vector<std::string_view> names;
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : options_.outputs) {
    if (!blobs_.contains(name) && !blobs_.find_earlier(name)) {
      fail(ErrorKind::kModel, "{} names '{}', which no layer of this phase makes; did you mean '{}'?", Option::kOutputs,
           name, nearest(name, blobs_.names()));
    }
    if (seen.insert(name).second) names.push_back(name);
  }
  return names;
}

void Lowering::add_outputs() {
  Builder builder(graph_);
  std::vector<Index> needs;
  const std::vector<std::string_view> names = wanted_outputs();
  require(!names.empty(), "the net has no outputs in this phase; choose another with {}, {} or {}", Option::kPhase,
          Option::kLevel, Option::kStage);
  for (const std::string_view name : names) {
    const std::optional<BlobValue> earlier = blobs_.contains(name) ? std::nullopt : blobs_.find_earlier(name);
    if (earlier) needs.push_back(earlier->writer);
    const ValueId value = earlier ? earlier->value : blobs_.read(name, builder, needs);
    if (value != kUnknownValue) graph_.outputs.push_back({std::string(name), value});
  }
  // A layer that has lost its top would otherwise vanish, and leave its bottom as the output.
  for (LayerId id = 0; options_.outputs.empty() && id < std::ssize(net_.layers); ++id) {
    const LayerType* type = tasks_[id].type;
    if (type != nullptr && type->tops.least > 0 && net_.layers[id].definition.top().empty()) needs.push_back(id);
  }
  mark_needed(std::move(needs));
}

void Lowering::mark_needed(std::vector<Index> pending) {
  while (!pending.empty()) {
    Task& task = tasks_[pending.back()];
    pending.pop_back();
    if (!std::exchange(task.is_needed, true)) pending.insert(pending.end(), task.needs.begin(), task.needs.end());
  }
}

}  // namespace netc::caffe
