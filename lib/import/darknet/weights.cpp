#include "darknet/weights.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "base/available_memory.h"
#include "base/bytes.h"
#include "data/npy.h"
#include "graph/random_weights.h"

namespace netc::darknet {
namespace {

// Three numbers of a version, and then the count of the images seen, of 32 or 64 bits.
constexpr std::size_t kShortHeaderBytes = 16;
constexpr std::size_t kLongHeaderBytes = 20;
constexpr Index kValueBytes = sizeof(float);

Index header_word(std::string_view file, std::size_t index) {
  return read_unaligned<std::int32_t>(file.data() + index * sizeof(std::int32_t));
}

Tensor read_slot(const Slot& slot, const WeightsFile& file) {
  Tensor blob = Tensor::uninitialized(slot.shape);
  const char* from = file.floats().data() + slot.offset * kValueBytes;
  float* to = blob.writable().data();
  if (!slot.is_transposed) {
    std::memcpy(to, from, blob.size() * kValueBytes);
    return blob;
  }
  const Index rows = slot.shape[0];
  const Index columns = blob.size() / rows;
  for (Index i = 0; i < rows * columns; ++i)
    to[i % rows * columns + i / rows] = read_unaligned<float>(from + i * kValueBytes);
  return blob;
}

Tensor random_blob(const Slot& slot) {
  Tensor blob = Tensor::filled(slot.shape, 1);
  Draws draws(slot.offset);
  const Index fan = blob.size() / slot.shape[0];
  if (slot.role == Role::kMatrix) fill_xavier(blob, static_cast<float>(fan), draws);
  if (slot.role == Role::kShift) std::ranges::generate(blob.writable(), [&] { return draws.uniform(-0.1F, 0.1F); });
  return blob;
}

Tensor values_of(const Slot& slot, const std::optional<WeightsFile>& file) {
  return file ? read_slot(slot, *file) : random_blob(slot);
}

}  // namespace

bool has_weights_header(std::string_view start) {
  if (start.size() < kShortHeaderBytes) return false;
  const Index minor = header_word(start, 1);
  const Index revision = header_word(start, 2);
  return header_word(start, 0) == 0 && (minor == 1 || minor == 2) && revision >= 0 && revision < 100;
}

WeightsFile::WeightsFile(std::filesystem::path file_path, const HeldFiles& held)
    : path(std::move(file_path)), file_(open_file(path, held)) {
  const std::string_view bytes = file_.bytes();
  if (bytes.size() < kShortHeaderBytes)
    throw Error(ErrorKind::kFile, "it is too short for Darknet's weights; check that it was downloaded whole", {path});
  is_transposed_ = header_word(bytes, 0) > 1000 || header_word(bytes, 1) > 1000;
  const bool counts_long = !is_transposed_ && header_word(bytes, 0) * 10 + header_word(bytes, 1) >= 2;
  floats_ = bytes.substr(std::min(counts_long ? kLongHeaderBytes : kShortHeaderBytes, bytes.size()));
}

Slot Weights::reserve(Shape shape, Role role, bool is_transposed) {
  check_shape(shape);
  const Index offset = std::exchange(floats_, floats_ + element_count(shape));
  return {std::move(shape), role, offset, is_transposed};
}

ValueId Weights::attach(Graph& graph, Slot slot) {
  const LayerId layer = std::ssize(graph.layers) - 1;
  const ValueId value = graph.add_constant(Tensor::shape_only(slot.shape));
  graph.values[value].origin = WeightOrigin{layer, std::ssize(slots_[layer])};
  slots_[layer].push_back(std::move(slot));
  return value;
}

void Weights::count_classes(Index classes, Index floats_per_class) {
  classes_ = classes;
  floats_per_class_ += floats_per_class;
}

void Weights::fail_for_size(const Graph& graph, const WeightsFile& file) const {
  const Index bytes = std::ssize(file.floats());
  const Index surplus = bytes - floats_ * kValueBytes;
  std::string cause = fmt::format("it is too {} for the cfg: it holds {} values, and the layers take {}",
                                  surplus < 0 ? "short" : "long", bytes / kValueBytes, floats_);
  const auto is_cut = [&](const Slot& slot) { return (slot.offset + element_count(slot.shape)) * kValueBytes > bytes; };
  const auto cut =
      std::ranges::find_if(slots_, [&](const auto& each) { return std::ranges::any_of(each.second, is_cut); });
  const Index class_bytes = floats_per_class_ * kValueBytes;
  const Index classes = class_bytes > 0 && surplus % class_bytes == 0 ? classes_ + surplus / class_bytes : 0;
  if (classes > 0) {
    throw Error(ErrorKind::kFile,
                diagnose("{}; it would suit classes={} in place of {}, so give the cfg that it was trained with", cause,
                         classes, classes_),
                {file.path});
  }
  if (cut != slots_.end())
    cause += fmt::format(", so that it ends before '{}' is whole", graph.layers[cut->first].name);
  throw Error(ErrorKind::kFile,
              diagnose("{}; give the cfg that it was trained with, and check that both files are whole", cause),
              {file.path});
}

void Weights::match(const Graph& graph, const WeightsFile& file) const {
  if (std::ssize(file.floats()) != floats_ * kValueBytes) fail_for_size(graph, file);
  for (const auto& [layer, slots] : slots_) {
    for (const Slot& slot : slots) {
      if (slot.role != Role::kVariance) continue;
      const Tensor variances = read_slot(slot, file);
      // Training leaves some a little below 0.
      if (std::ranges::none_of(variances.values(), [](float variance) { return variance <= -kVarianceEpsilon; }))
        continue;
      throw Error(ErrorKind::kFile,
                  "a variance is negative, so these weights are damaged or another net's; give the cfg that they were "
                  "trained with",
                  {.file = file.path, .layer = graph.layers[layer].name});
    }
  }
}

LayerBlobs Weights::given_by(const Graph& graph, const ModelOptions& options) const {
  LayerBlobs given = options.blobs;
  for (const auto& [name, paths] : options.set_weights)
    given.emplace(name, map_each(paths, [](const std::filesystem::path& path) { return read_npy(path); }));
  for (auto& [name, blobs] : given) {
    const auto own = slots_.find(std::ranges::find(graph.layers, name, &SourceLayer::name) - graph.layers.begin());
    require(own != slots_.end(), "{} names '{}', which is no layer with weights of its own", Option::kSetWeights, name);
    const std::vector<Slot>& slots = own->second;
    require(blobs.size() == slots.size(), "'{}' takes {} blobs, but was given {}", name, slots.size(), blobs.size());
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const auto without_ones = [](Shape shape) {
        std::erase(shape, 1);
        return shape;
      };
      require(without_ones(blobs[i].shape()) == without_ones(slots[i].shape), "blob {} of '{}' is {}, but was given {}",
              i, name, to_string(slots[i].shape), to_string(blobs[i].shape()));
      blobs[i] = blobs[i].reshaped(slots[i].shape);
    }
  }
  return given;
}

void Weights::load(Graph& graph, const std::optional<WeightsFile>& file, const ModelOptions& options) const {
  const LayerBlobs given = given_by(graph, options);
  const auto name_of = [&](const Value& blob) -> const std::string& { return graph.layers[blob.origin->layer].name; };
  Index floats = 0;
  for (const Value& value : graph.values) {
    if (!value.origin || given.contains(name_of(value))) continue;
    if (!file && !options.random_weights) {
      fail(ErrorKind::kModel, "there are no weights for '{}'; name the .weights file after the cfg, or use {}",
           name_of(value), Option::kRandomWeights);
    }
    floats += element_count(value.shape);
  }
  require_memory(floats * kValueBytes, "its weights");
  for (Value& value : graph.values) {
    if (!value.origin) continue;
    const Slot& slot = slots_.at(value.origin->layer)[value.origin->index];
    const auto own = given.find(name_of(value));
    value.constant = own != given.end() ? own->second[value.origin->index] : values_of(slot, file);
  }
}

LayerBlobs Weights::read_all(const Graph& graph, const std::optional<WeightsFile>& file,
                             const ModelOptions& options) const {
  LayerBlobs all = given_by(graph, options);
  for (auto& [name, blobs] : all) std::ranges::transform(blobs, blobs.begin(), copy_of);
  for (const auto& [layer, slots] : slots_) {
    if (!file && !options.random_weights) break;
    all.emplace(graph.layers[layer].name, map_each(slots, [&](const Slot& slot) { return values_of(slot, file); }));
  }
  return all;
}

}  // namespace netc::darknet
