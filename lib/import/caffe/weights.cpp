#include "caffe/weights.h"

#include <algorithm>
#include <bit>
#include <set>

#include "base/available_memory.h"
#include "graph/uses.h"
#include "importer/messages.h"

namespace netc::caffe {
namespace {

constexpr std::string_view kRightFiles = "use the prototxt that these weights were trained with";

// Legacy blobs pad their shape on the left, and forks keep a vector as 1 x C x 1 x 1.
bool fits(const Shape& stored, const Shape& wanted) {
  const auto trimmed = [](const Shape& shape) {
    return Shape(std::ranges::find_if(shape, [](Index size) { return size != 1; }), shape.end());
  };
  return wanted.size() <= 1 ? squeezed(stored) == squeezed(wanted) : trimmed(stored) == trimmed(wanted);
}

// In blocks of a fixed length and without an early exit, so that the compiler vectorises it.
bool is_finite(std::span<const float> values) {
  constexpr std::size_t kBlock = 64;
  const auto is_special = [](float value) -> unsigned {
    return (~std::bit_cast<std::uint32_t>(value) & 0x7F800000U) == 0;
  };
  unsigned special = 0;
  for (; values.size() >= kBlock; values = values.subspan(kBlock)) {
    for (std::size_t i = 0; i < kBlock; ++i) special |= is_special(values[i]);
  }
  return special == 0 && std::ranges::none_of(values, is_special);
}

Tensor finite(Tensor tensor, Index index) {
  require(is_finite(tensor.values()),
          "its blob {} holds values that are not finite (NaN or infinity), as when training diverges; use an earlier "
          "snapshot",
          index);
  return tensor;
}

}  // namespace

Weights::Weights(Graph& graph, const Net& net, const WeightSources& sources)
    : graph_(graph), net_(net), sources_(sources), layers_(net.layers.size()) {}

ValueId Weights::declare(LayerId layer, const Shape& shape, const Filler& filler) {
  std::vector<Blob>& blobs = layers_[layer].blobs;
  const BlobId id{layer, std::ssize(blobs)};
  const std::string_view name = sources_.shared_name(id);
  const Tensor placeholder = Tensor::shape_only(shape);
  if (const auto owner = shared_.find(name); owner != shared_.end()) {
    const Shape& owned = graph_.shape(owner->second.value);
    const bool is_permissive =
        net_.layers[layer].definition.param(static_cast<int>(id.index)).share_mode() == pb::ParamSpec::PERMISSIVE;
    require(is_permissive ? element_count(owned) == element_count(shape) : owned == shape,
            "it needs the shared parameter '{}' as {}, but an earlier layer has it as {}; give it another name", name,
            to_string(shape), to_string(owned));
    return blobs.emplace_back(Blob{owner->second.value, shape, owner->second.filler}).value;
  }
  const ValueId value = graph_.add_constant(placeholder);
  graph_.values[value].origin = {layer, id.index};
  if (!name.empty()) shared_.emplace(name, Blob{value, shape, filler});
  return blobs.emplace_back(Blob{value, shape, filler}).value;
}

ValueId Weights::declare_table(LayerId layer, const Shape& shape, std::function<Tensor()> make) {
  return layers_[layer]
      .tables.emplace_back(Table{graph_.add_constant(Tensor::shape_only(shape)), std::move(make)})
      .value;
}

std::vector<Tensor> Weights::hand_over(LayerId layer) {
  layers_[layer].is_handed_over = true;
  return sources_.read_all(layer);
}

void Weights::require_memory(std::span<const LayerId> layers) const {
  std::set<ValueId> values;
  for (const LayerId layer : layers) {
    for (const Blob& blob : layers_[layer].blobs) values.insert(blob.value);
    for (const Table& table : layers_[layer].tables) values.insert(table.value);
  }
  Index total = 0;
  Index largest = 0;  // Folding holds it twice.
  for (const ValueId value : values) {
    const Index bytes = element_count(graph_.shape(value)) * Index{sizeof(float)};
    total += bytes;
    if (!sources_.has_caffemodel() || !transposers_.contains(value)) largest = std::max(largest, bytes);
  }
  netc::require_memory(total + largest, "its weights");
}

std::vector<Shape> Weights::shapes_of(LayerId layer) const {
  return map_each(layers_[layer].blobs, [](const Blob& blob) { return blob.shape; });
}

void Weights::match_shapes(LayerId layer) const {
  const std::vector<Shape> wanted = shapes_of(layer);
  const std::span<const Tensor> set = sources_.set_weights(layer);
  require(set.size() <= wanted.size(), "it has {} blobs, but {} gives {}; give one file for each blob", wanted.size(),
          Option::kSetWeights, set.size());
  for (std::size_t i = 0; i < set.size(); ++i) {
    require(squeezed(set[i].shape()) == squeezed(wanted[i]),
            "its blob {} is {}, but {} gives {}; transpose or reshape the array", i, to_string(wanted[i]),
            Option::kSetWeights, to_string(set[i].shape()));
  }
  const std::span<const StoredBlob> held = sources_.blobs(layer);
  if (held.empty() || (!set.empty() && set.size() == wanted.size())) return;
  const std::string_view file = sources_.is_stored(layer) ? "caffemodel" : "prototxt";
  require(held.size() == wanted.size(), "it needs {} blobs of weights, but the {} has {}; {}", wanted.size(), file,
          held.size(), kRightFiles);
  for (std::size_t i = set.size(); i < held.size(); ++i) {
    require(fits(held[i].shape(), wanted[i]),
            "it needs blob {} as {}, but the {} has {}; {}, or give their input size with {}", i, to_string(wanted[i]),
            file, to_string(held[i].shape()), kRightFiles, Option::kInputShape);
  }
}

bool Weights::match(LayerId layer, bool allow_random) {
  if (layers_[layer].is_handed_over) return false;
  match_shapes(layer);
  const std::vector<Blob>& blobs = layers_[layer].blobs;
  // A filler with a field that is not understood may mean other values.
  const bool trusts_fillers = std::ranges::none_of(net_.layers[layer].unknown_fields, [](const UnknownField& field) {
    return field.message == pb::FillerParameter::descriptor();
  });
  bool any_given = false;
  bool all_given = true;
  bool uses_fillers = false;
  for (Index i = 0; i < std::ssize(blobs); ++i) {
    const Filler& filler = blobs[i].filler;
    const bool is_held = sources_.holder({layer, i}).has_value();
    const bool is_given = is_held || (filler.is_exact() && !filler.erases_input() && trusts_fillers);
    // A bias that nothing mentions is zero beside weights that the prototxt or the caller states.
    const bool is_plain_bias =
        filler.is_bias && filler.written == nullptr && (uses_fillers || !sources_.set_weights(layer).empty());
    any_given |= is_given;
    all_given &= is_given || is_plain_bias;
    uses_fillers |= !is_held;
  }
  if (blobs.empty() || allow_random || sources_.is_stored(layer)) return uses_fillers;
  const bool may_be_renamed = sources_.set_weights(layer).empty() && !sources_.unused_with(shapes_of(layer)).empty();
  if (!any_given || !all_given || may_be_renamed) throw missing(layer);
  return uses_fillers;
}

Error Weights::missing(LayerId layer) {
  const auto error = [](std::string_view cause, std::string_view remedy) {
    return Error(ErrorKind::kModel, diagnose("{}; {}, give them with {}, or fill them with {}", cause, remedy,
                                             Option::kSetWeights, Option::kRandomWeights));
  };
  if (!sources_.has_caffemodel())
    return error("it needs weights, and there is no caffemodel", "name one after the prototxt");
  if (!sources_.is_first_of_its_name(layer)) {
    return error("it has no weights, since those stored under its name go to an earlier layer of that name",
                 "share them by param names");
  }
  const std::vector<std::string_view>& alike = sources_.unused_with(shapes_of(layer));
  const std::vector<std::string_view>& candidates = alike.empty() ? sources_.unused() : alike;
  if (candidates.empty() || suggestions_++ >= kMaxSuggestions)
    return error("the caffemodel has no weights for it", kRightFiles);
  return error(
      fmt::format("the caffemodel has no weights for it, but has unused ones {}under the name '{}'",
                  alike.empty() ? "" : "of its shapes ", nearest(net_.layers[layer].definition.name(), candidates)),
      "rename the layer if they are its own");
}

Tensor Weights::read(BlobId holder, const Shape& shape) const {
  const std::span<const Tensor> set = sources_.set_weights(holder.layer);
  return finite(holder.index < std::ssize(set) ? set[holder.index].reshaped(shape)
                                               : sources_.blobs(holder.layer)[holder.index].read(shape),
                holder.index);
}

void Weights::transpose_on_load() {
  const std::vector<Uses> uses = find_uses(graph_);
  for (Node& node : graph_.nodes) {
    const auto* transpose = std::get_if<op::Transpose>(&node.op);
    if (transpose != nullptr && transpose->order == Shape{1, 0} && uses[node.inputs[0]].sole_reader() != kNoNode) {
      transposers_.emplace(node.inputs[0], &node);
    }
  }
}

bool Weights::load_transposed(ValueId value, BlobId holder) {
  if (holder.index < std::ssize(sources_.set_weights(holder.layer))) return false;
  const auto transposer = transposers_.extract(value);
  if (!transposer) return false;
  std::vector<ValueId>& outputs = transposer.mapped()->outputs;
  graph_.values[outputs[0]].constant =
      finite(sources_.blobs(holder.layer)[holder.index].read_transposed(graph_.shape(value)), holder.index);
  outputs.clear();
  return true;
}

void Weights::load(LayerId layer) {
  const std::vector<Blob>& blobs = layers_[layer].blobs;
  for (Index i = 0; i < std::ssize(blobs); ++i) {
    Value& value = graph_.values[blobs[i].value];
    if (value.constant->has_values()) continue;
    const std::optional<BlobId> holder = sources_.holder({layer, i});
    if (holder && load_transposed(blobs[i].value, *holder)) continue;
    value.constant =
        holder ? read(*holder, value.shape) : finite(fill(value.shape, blobs[i].filler, layer << 8 | i), i);
  }
  for (const Table& table : layers_[layer].tables) graph_.values[table.value].constant = table.make();
}

void Weights::inspect(LayerId layer) const {
  const std::vector<Blob>& blobs = layers_[layer].blobs;
  for (Index i = 0; i < std::ssize(blobs); ++i) {
    if (const std::optional<BlobId> holder = sources_.holder({layer, i})) read(*holder, blobs[i].shape);
  }
}

std::vector<Tensor> Weights::as_in_caffe(LayerId layer, bool wants_values) const {
  std::vector<Tensor> tensors;
  for (const Blob& blob : layers_[layer].blobs) {
    const Index index = std::ssize(tensors);
    if (!wants_values) {
      tensors.push_back(Tensor::shape_only(blob.shape));
    } else if (const std::optional<BlobId> holder = sources_.holder({layer, index})) {
      tensors.push_back(sources_.blobs(holder->layer)[holder->index].read(blob.shape));
    } else {
      const bool is_statistic = net_.layers[layer].definition.type() == "BatchNorm" && index < 3;
      const Filler filler{blob.filler.written, is_statistic ? 0 : blob.filler.otherwise.value_or(0)};
      tensors.push_back(fill(blob.shape, filler, layer << 8 | index));
    }
  }
  return tensors;
}

std::string filled_note(const std::vector<std::string_view>& layers, bool are_random) {
  return fmt::format("{}: {}",
                     are_random ? "layers with seeded weights, whose results mean nothing"
                                : "layers whose weights come from the prototxt's fillers",
                     list_names(layers));
}

}  // namespace netc::caffe
