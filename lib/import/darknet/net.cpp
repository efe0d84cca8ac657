#include "darknet/net.h"

#include <algorithm>
#include <array>

#include "darknet/darknet.h"
#include "darknet/layers.h"
#include "importer/boxes.h"
#include "importer/messages.h"

namespace netc::darknet {
namespace {

struct SectionType {
  std::string_view name;
  Blob (*lower)(Net&, Section&);
  std::string_view activation;  // The default, if it takes one.
  bool blurs = false;           // Whether it takes `antialiasing`.
};

constexpr auto kSectionTypes = std::to_array<SectionType>({
    {"activation", identity, "linear"},
    {"avg", avgpool},
    {"avgpool", avgpool},
    {"batchnorm", batchnorm},
    {"conn", connected, "logistic"},
    {"connected", connected, "logistic"},
    {"conv", convolutional, "logistic", true},
    {"convolutional", convolutional, "logistic", true},
    {"cost", identity},
    {"crop", crop},
    {"dropout", identity},
    {"empty", identity},
    {"local_avg", local_avgpool},
    {"local_avgpool", local_avgpool},
    {"max", maxpool, "", true},
    {"maxpool", maxpool, "", true},
    {"region", region},
    {"reorg", reorg},
    {"reorg3d", reorg3d},
    {"route", route},
    {"sam", sam, "linear"},
    {"scale_channels", scale_channels, "linear"},
    {"shortcut", shortcut, "linear"},
    {"silence", identity},
    {"soft", softmax},
    {"softmax", softmax},
    {"upsample", upsample},
    {"yolo", yolo},
});

// A section reads one that has failed, which is the only error worth telling.
struct ReadsFailure : std::exception {};

const SectionType& type_of(const Section& section) {
  const auto* type = std::ranges::find(kSectionTypes, section.type, &SectionType::name);
  if (type != kSectionTypes.end()) return *type;
  const std::string_view guess = nearest(section.type, section_names());
  // Any two short names are only a slip apart.
  require(guess.size() < 5 || !is_misspelling(section.type, guess),
          "the section [{}] is unknown; write [{}] if that is meant", section.type, guess);
  fail(ErrorKind::kModel, "the section [{}] is not supported; use a net of those that docs/darknet.md lists",
       section.type);
}

}  // namespace

std::vector<std::string_view> section_names() { return map_each(kSectionTypes, &SectionType::name); }

Net::Net(std::vector<Section> sections, const std::string& file, bool has_transposed_weights)
    : is_transposed(has_transposed_weights), sections_(std::move(sections)) {
  within({file, sections_[0].line}, [&] { add_input(); });
  while (results_.size() + 1 < sections_.size()) {
    const std::size_t first_layer = graph.layers.size();
    number_ = std::ssize(results_);
    std::optional<Blob> result;
    try {
      result = lower_section();
      for (Diagnostic& oddity : section().oddities()) {
        oddity.severity = Severity::kWarning;
        oddity.location.file = file;
        warnings.push_back(std::move(oddity));
      }
    } catch (const Error& error) {
      errors.push_back(
          error.within({file, section().line, graph.layers.size() > first_layer ? graph.layers.back().name : ""}));
    } catch (const ReadsFailure&) {
      result.reset();
    }
    results_.push_back(std::move(result));
  }
  if (errors.empty()) within({file}, [&] { add_outputs(); });
}

void Net::add_input() {
  Section& net = sections_[0];
  Shape shape{1};
  for (const char* key : {"channels", "height", "width"}) {
    require(net.has(key), "[net] does not give the input's {}; add it", key);
    shape.push_back(net.integer(key, 0, 1));
  }
  check_shape(shape);
  require_channels(shape[1]);
  is_letterboxed = net.integer("letter_box", 0) != 0;
  const std::string name(kInputName);
  blobs[name] = graph.add_input(name, shape);
  graph.layers.push_back({.name = name, .type = "net", .line = net.line, .outputs = {name}, .parameters = net.json()});
}

Blob Net::lower_section() {
  Section& keys = section();
  const SectionType& type = type_of(keys);
  keys.refuse("dontload", "weights that the file leaves out");
  keys.refuse("dontloadscales", "weights that the file leaves out");
  Blob result = type.lower(*this, keys);
  const Values own_weights = result.weights;
  ++number_;
  if (!type.activation.empty()) result = activate(*this, keys, result, type.activation);
  if (type.blurs) result = blur(*this, keys, result);
  result.weights = own_weights;
  return result;
}

// A detector's output is the best of all its heads' boxes, and any other net's that of its last layer.
void Net::add_outputs() {
  std::vector<Blob> heads;
  for (const std::optional<Blob>& result : results_) {
    if (result->classes > 0) heads.push_back(*result);
  }
  is_detector = !heads.empty();
  if (!is_detector) heads.push_back(*results_.back());
  const Index classes = heads[0].classes;
  if (!is_detector || std::ranges::count(heads, classes, &Blob::classes) != std::ssize(heads)) {
    for (const Blob& head : heads) graph.outputs.push_back({head.name, head.value});
    return;
  }
  const ValueId rows = Builder(graph, {std::ssize(graph.layers)}).concat(map_each(heads, &Blob::value), 1);
  add_detections(graph, {op::BoxFields::kProducts, classes}, {rows}, map_each(heads, &Blob::name));
  blobs[graph.outputs[0].name] = graph.outputs[0].value;
}

Blob Net::previous() const { return results_.empty() ? input() : earlier(-1); }

Blob Net::earlier(Index section) const {
  const Index count = std::ssize(results_);
  const Index index = section < 0 ? count + section : section;
  require(index >= 0 && index < count, "it reads layer {}, but is itself layer {}; name one that comes before it",
          section, count);
  if (!results_[index]) throw ReadsFailure();
  require(results_[index]->classes == 0,
          "it reads the head '{}', which gives boxes; put a [route] to an earlier layer between them",
          results_[index]->name);
  return *results_[index];
}

std::vector<Blob> Net::listed(std::string_view key) {
  const Shape indices = section().integers(key);
  require(!indices.empty(), "[{}] needs the key '{}'; add it", section().type, key);
  return map_each(indices, [&](Index index) { return earlier(index); });
}

Builder Net::begin(std::string name, const std::vector<Blob>& inputs, std::string_view type, std::string parameters) {
  reads_pooled_ = std::ranges::all_of(inputs, &Blob::is_pooled);
  graph.layers.push_back({.name = name,
                          .type = type.empty() ? section().type : std::string(type),
                          .line = section().line,
                          .inputs = map_each(inputs, &Blob::name),
                          .outputs = {name},
                          .parameters = type.empty() ? section().json() : std::move(parameters)});
  return Builder(graph, {std::ssize(graph.layers) - 1});
}

Blob Net::end(ValueId value) {
  const std::string& name = graph.layers.back().name;
  const Shape& shape = graph.shape(value);
  if (shape.size() == 4) require_channels(shape[1]);
  blobs[name] = value;
  return {name, value, shape.size() == 2 || (reads_pooled_ && element_count(shape) == shape[1])};
}

void require_channels(Index channels) {
  require(channels <= kMaxChannels, "{} channels are past the limit of {}; use fewer", channels, kMaxChannels);
}

ValueId as_image(Builder& b, const Blob& blob) {
  return b.rank(blob.value) == 4 ? blob.value : b.reshape(blob.value, 2, 0, {1, 1});
}

}  // namespace netc::darknet
