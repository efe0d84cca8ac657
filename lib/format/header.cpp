#include "format/header.h"

#include <algorithm>
#include <array>
#include <utility>

#include "format/attributes.h"
#include "format/constants.h"
#include "format/envelope.h"
#include "netc.pb.h"

namespace netc::stored {
namespace {

using Ports = google::protobuf::RepeatedPtrField<Port>;

template <class From, class Field>
void assign(Field* field, const From& from) {
  field->Assign(from.begin(), from.end());
}

template <class Field>
auto to_vector(const Field& field) {
  return std::vector<typename Field::value_type>(field.begin(), field.end());
}

void store_layer(const SourceLayer& layer, Layer& out) {
  out.set_name(layer.name);
  out.set_type(layer.type);
  out.set_line(layer.line);
  assign(out.mutable_inputs(), layer.inputs);
  assign(out.mutable_outputs(), layer.outputs);
  out.set_parameters(layer.parameters);
}

void store_node(const netc::Node& node, Node& out) {
  store_operator(node.op, out);
  assign(out.mutable_inputs(), node.inputs);
  assign(out.mutable_outputs(), node.outputs);
  assign(out.mutable_layers(), node.layers);
}

void store_ports(const std::vector<netc::Port>& ports, Ports& out) {
  for (const netc::Port& port : ports) {
    Port& added = *out.Add();
    added.set_name(port.name);
    added.set_value(port.value);
    assign(added.mutable_fixed_axes(), port.fixed_axes);
    if (port.type != ElementType::kFloat32)
      added.set_type(std::string(names(port.type)[static_cast<std::size_t>(port.type)]));
  }
}

// Returns the weights.
std::vector<std::string_view> store_values(const Graph& graph, Header& header) {
  ConstantWriter writer;
  for (const netc::Value& value : graph.values) {
    Value& out = *header.add_values();
    assign(out.mutable_shape(), value.shape);
    if (value.origin) {
      out.set_origin_layer(value.origin->layer);
      out.set_origin_index(value.origin->index);
    }
    if (value.constant) writer.store(*value.constant, out);
  }
  return std::move(writer).weights();
}

std::uint32_t lowest_version(const Header& header) {
  const auto says_more = [](const Port& port) { return !port.fixed_axes().empty() || !port.type().empty(); };
  const bool has_border =
      header.pictures().has_border() || header.pictures().resize() == spelling(ResizeMode::kLetterbox);
  if (has_border || std::ranges::any_of(header.nodes(), needs_onnx_version) ||
      std::ranges::any_of(header.inputs(), says_more) || std::ranges::any_of(header.outputs(), says_more)) {
    return kOnnxVersion;
  }
  const auto is_compact = [](const Value& value) { return value.halves() || value.has_nonzeros(); };
  if (std::ranges::any_of(header.values(), is_compact)) return kCompactVersion;
  return header.has_pictures() ? kPicturesVersion : kFirstVersion;
}

void store_provenance(const Provenance& provenance, Header& header) {
  header.set_producer(provenance.producer);
  for (const SourceFile& source : provenance.sources) {
    Source& added = *header.add_sources();
    added.set_name(source.name);
    added.set_hash(source.hash);
  }
  assign(header.mutable_options(), provenance.options);
  header.set_fused(provenance.fused);
}

void store_pictures(const ImageSettings& settings, Pictures& out) {
  const auto& [color, resize, mean, scale, border] = settings.preprocessing;
  if (color) out.set_color(std::string(spelling(*color)));
  if (resize) out.set_resize(std::string(spelling(*resize)));
  if (mean) {
    assign(out.mutable_mean_shape(), mean->shape());
    assign(out.mutable_mean(), mean->values());
  }
  assign(out.mutable_scale(), scale);
  if (border) out.set_border(*border);
  assign(out.mutable_labels(), settings.labels);
}

template <class Enum>
std::optional<Enum> load_choice(const std::string& word, std::string_view what = "preprocessing") {
  if (word.empty()) return std::nullopt;
  constexpr auto kWords = names(Enum{});
  const auto found = std::ranges::find(kWords, word);
  if (found == kWords.end()) fail(ErrorKind::kModel, "the {} '{}' is unknown to this release; upgrade", what, word);
  return static_cast<Enum>(found - kWords.begin());
}

ImageSettings load_pictures(const Pictures& stored) {
  Preprocessing preprocessing{.color = load_choice<ColorMode>(stored.color()),
                              .resize = load_choice<ResizeMode>(stored.resize()),
                              .scale = to_vector(stored.scale())};
  if (stored.has_border()) preprocessing.border = stored.border();
  if (!stored.mean().empty()) {
    Shape shape = to_vector(stored.mean_shape());
    shape.insert(shape.begin(), 1);
    check_shape(shape);
    if (element_count(shape) != stored.mean_size()) fail(ErrorKind::kModel, "its mean is malformed; convert it again");
    preprocessing.mean = as_mean(Tensor(shape, to_vector(stored.mean())));
  }
  return {std::move(preprocessing), to_vector(stored.labels())};
}

netc::Port load_port(const Port& port) {
  return {port.name(), port.value(), to_vector(port.fixed_axes()),
          load_choice<ElementType>(port.type(), "type").value_or(ElementType::kFloat32)};
}

netc::Value load_value(const Value& stored, ConstantReader& reader) {
  netc::Value value{to_vector(stored.shape())};
  check_shape(value.shape);
  if (stored.has_origin_layer()) value.origin = WeightOrigin{stored.origin_layer(), stored.origin_index()};
  if (stored.has_offset()) value.constant = reader.load(stored, value.shape);
  return value;
}

}  // namespace

std::string_view padding_after(std::size_t size) {
  static constexpr std::array<char, kAlignment> kZeros{};
  return {kZeros.data(), (kAlignment - size % kAlignment) % kAlignment};
}

Encoded encode(const StoredModel& model) {
  const Graph& graph = model.graph;
  Header header;
  header.set_name(graph.name);
  for (const SourceLayer& layer : graph.layers) store_layer(layer, *header.add_layers());
  std::vector<std::string_view> weights = store_values(graph, header);
  for (const netc::Node& node : graph.nodes) store_node(node, *header.add_nodes());
  store_ports(graph.inputs, *header.mutable_inputs());
  store_ports(graph.outputs, *header.mutable_outputs());
  store_provenance(model.provenance, header);
  if (!model.pictures.empty()) store_pictures(model.pictures, *header.mutable_pictures());
  assign(header.mutable_notes(), model.notes);
  Encoded encoded{.weights = std::move(weights), .version = lowest_version(header)};
  if (!header.SerializeToString(&encoded.header)) fail(ErrorKind::kModel, "the net's description is past 2 GB");
  return encoded;
}

StoredModel decode(std::string_view header_bytes, std::string_view weights, const std::shared_ptr<const void>& owner) {
  Header header;
  if (!std::in_range<int>(header_bytes.size()) ||
      !header.ParseFromArray(header_bytes.data(), static_cast<int>(header_bytes.size()))) {
    fail(ErrorKind::kModel, "its header is malformed; convert the model again");
  }
  Graph graph{.name = header.name()};
  for (const Layer& layer : header.layers()) {
    graph.layers.push_back({layer.name(), layer.type(), layer.line(), to_vector(layer.inputs()),
                            to_vector(layer.outputs()), layer.parameters()});
  }
  ConstantReader reader(weights, owner);
  for (const Value& value : header.values()) graph.values.push_back(load_value(value, reader));
  for (const Node& node : header.nodes()) {
    graph.nodes.push_back(
        {load_operator(node), to_vector(node.inputs()), to_vector(node.outputs()), to_vector(node.layers())});
  }
  for (const Port& port : header.inputs()) graph.inputs.push_back(load_port(port));
  for (const Port& port : header.outputs()) graph.outputs.push_back(load_port(port));

  Provenance provenance{.producer = header.producer(), .options = to_vector(header.options()), .fused = header.fused()};
  for (const Source& source : header.sources()) provenance.sources.push_back({source.name(), source.hash()});
  return {std::move(graph), std::move(provenance), load_pictures(header.pictures()), to_vector(header.notes())};
}

}  // namespace netc::stored
