#include "onnx/encoding.h"

#include <google/protobuf/io/coded_stream.h>
#include <onnx/onnx_pb.h>

#include <array>
#include <deque>

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/printable.h"
#include "netc/version.h"
#include "onnx/names.h"

namespace netc::onnx {
namespace {

namespace fs = std::filesystem;
namespace pb = ::ONNX_NAMESPACE;

constexpr Index kIrVersion = 7;  // That of the opset, so that old engines take the file.
// Smaller constants stay in the model, since shape inference cannot read external ones.
constexpr Index kLeastExternalBytes = 4096;

// What comes before the bytes of a field that is a message or a string.
std::string field_start(int number, std::size_t bytes) {
  using Stream = google::protobuf::io::CodedOutputStream;
  constexpr unsigned kLengthDelimited = 2;
  std::array<std::uint8_t, 16> start{};
  std::uint8_t* end =
      Stream::WriteVarint64ToArray(bytes, Stream::WriteTagToArray(number * 8 + kLengthDelimited, start.data()));
  return {start.data(), end};
}

Index size_of(const std::vector<std::string_view>& parts) {
  Index bytes = 0;
  for (const std::string_view part : parts) bytes += std::ssize(part);
  return bytes;
}

pb::TensorProto tensor_header(const std::string& name, Type type, const Shape& shape) {
  pb::TensorProto tensor;
  tensor.set_name(name);
  tensor.set_data_type(static_cast<int>(type));
  for (const Index size : shape) tensor.add_dims(size);
  return tensor;
}

// The values follow this.
std::string tensor_start(const pb::TensorProto& header, std::string_view values) {
  return header.SerializeAsString() + field_start(pb::TensorProto::kRawDataFieldNumber, values.size());
}

void add_entries(const Metadata& entries, google::protobuf::RepeatedPtrField<pb::StringStringEntryProto>& list) {
  for (const auto& [key, value] : entries) {
    pb::StringStringEntryProto& entry = *list.Add();
    entry.set_key(key);
    entry.set_value(valid_utf8(value));
  }
}

// The model's last bytes. The checksum is of all before them.
std::string trailer(Metadata metadata, std::uint64_t checksum) {
  metadata.emplace_back("checksum", fmt::format("{:016x}", checksum));
  pb::ModelProto model;
  add_entries(metadata, *model.mutable_metadata_props());
  return model.SerializeAsString();
}

class Encoder {
 public:
  explicit Encoder(const Network& network) : network_(network), names_(assign_names(network)) {
    pb::GraphProto graph;
    encode(network.body, network.name.empty() ? "net" : valid_utf8(network.name), graph);
    for (int i = 0; i < graph.input_size(); ++i) describe(network.inputs[i].dimensions, *graph.mutable_input(i));
    for (int i = 0; i < graph.output_size(); ++i) describe(network.outputs[i].dimensions, *graph.mutable_output(i));
    nodes_ = graph.SerializeAsString();
    for (std::size_t id = 0; id < network.slots.size(); ++id) {
      if (names_.tensors[id].empty()) continue;
      if (const auto* floats = std::get_if<Tensor>(&network.slots[id].constant)) {
        constants_.push_back(
            {tensor_header(names_.tensors[id], Type::kFloat, floats->shape()), bytes_of(floats->values())});
      } else if (const auto* integers = std::get_if<Integers>(&network.slots[id].constant)) {
        constants_.push_back({tensor_header(names_.tensors[id], Type::kInteger, integers->shape),
                              bytes_of(std::span(integers->values))});
      }
    }
  }

  // The contents of the external file, each tensor at a page's start so that it can be mapped.
  std::vector<std::string_view> external_parts() {
    static constexpr std::array<char, kLeastExternalBytes> kZeros{};
    std::vector<std::string_view> parts;
    Index offset = 0;
    for (Constant& constant : constants_) {
      if (std::ssize(constant.values) < kLeastExternalBytes) continue;
      constant.offset = offset;
      offset += round_up(std::ssize(constant.values), kLeastExternalBytes);
      parts.insert(parts.end(), {constant.values, {kZeros.data(), offset - *constant.offset - constant.values.size()}});
    }
    return parts;
  }

  // All of the model but its metadata. `location` names the file of the external parts, if they were taken.
  std::vector<std::string_view> model_parts(const std::string& location = {}) {
    std::vector<std::string_view> parts = {{}, nodes_};
    for (const Constant& constant : constants_) {
      const std::string_view values = constant.offset ? "" : constant.values;
      const std::string start =
          constant.offset ? reference_to(constant, location) : tensor_start(constant.header, values);
      parts.push_back(keep(field_start(pb::GraphProto::kInitializerFieldNumber, start.size() + values.size()) + start));
      parts.push_back(values);
    }
    pb::ModelProto head;
    head.set_ir_version(kIrVersion);
    head.set_producer_name("netc");
    head.set_producer_version(std::string(version()));
    parts[0] = keep(head.SerializeAsString() + field_start(pb::ModelProto::kGraphFieldNumber, size_of(parts)));
    pb::ModelProto tail;
    tail.add_opset_import()->set_version(kOpset);
    parts.push_back(keep(tail.SerializeAsString()));
    return parts;
  }

 private:
  struct Constant {
    pb::TensorProto header;
    std::string_view values;
    std::optional<Index> offset;  // In the external file.
  };

  std::string_view keep(std::string bytes) { return kept_.emplace_back(std::move(bytes)); }

  static std::string reference_to(const Constant& constant, const std::string& location) {
    pb::TensorProto tensor = constant.header;
    tensor.set_data_location(pb::TensorProto::EXTERNAL);
    add_entries({{"location", location},
                 {"offset", std::to_string(*constant.offset)},
                 {"length", std::to_string(constant.values.size())}},
                *tensor.mutable_external_data());
    return tensor.SerializeAsString();
  }

  static void describe(const std::vector<Dimension>& dimensions, pb::ValueInfoProto& info) {
    pb::TensorShapeProto& shape = *info.mutable_type()->mutable_tensor_type()->mutable_shape();
    for (const Dimension& dimension : dimensions) {
      pb::TensorShapeProto::Dimension& axis = *shape.add_dim();
      if (dimension.size) axis.set_dim_value(*dimension.size);
      if (!dimension.name.empty()) axis.set_dim_param(dimension.name);
    }
  }

  void declare(WireId id, pb::ValueInfoProto& info) const {
    const Type type = network_.slots[id].type;
    info.set_name(names_.tensors[id]);
    info.mutable_type()->mutable_tensor_type()->set_elem_type(static_cast<int>(type));
    if (type != Type::kFloat) describe({}, info);  // A loop's counter or condition.
  }

  void encode(const Body& body, const std::string& name, pb::GraphProto& graph) const {
    graph.set_name(name);
    for (const WireId input : body.inputs) declare(input, *graph.add_input());
    for (const WireId output : body.outputs) declare(output, *graph.add_output());
    for (const Call& source : body.calls) {
      pb::NodeProto& node = *graph.add_node();
      node.set_name(names_.nodes[source.outputs[0]]);
      node.set_op_type(std::string(source.op));
      for (const WireId input : source.inputs) node.add_input(input == kNoWire ? "" : names_.tensors[input]);
      for (const WireId output : source.outputs) node.add_output(names_.tensors[output]);
      for (const Attribute& attribute : source.attributes) encode(attribute, node.name(), *node.add_attribute());
    }
  }

  void encode(const Attribute& source, const std::string& node, pb::AttributeProto& attribute) const {
    attribute.set_name(std::string(source.name));
    if (const auto* integer = std::get_if<Index>(&source.value)) {
      attribute.set_type(pb::AttributeProto::INT);
      attribute.set_i(*integer);
    } else if (const auto* number = std::get_if<float>(&source.value)) {
      attribute.set_type(pb::AttributeProto::FLOAT);
      attribute.set_f(*number);
    } else if (const auto* text = std::get_if<std::string>(&source.value)) {
      attribute.set_type(pb::AttributeProto::STRING);
      attribute.set_s(*text);
    } else if (const auto* integers = std::get_if<Shape>(&source.value)) {
      attribute.set_type(pb::AttributeProto::INTS);
      for (const Index each : *integers) attribute.add_ints(each);
    } else {
      attribute.set_type(pb::AttributeProto::GRAPH);
      encode(*std::get<std::shared_ptr<Body>>(source.value), node, *attribute.mutable_g());
    }
  }

  const Network& network_;
  Names names_;
  std::string nodes_;  // The graph without its constants.
  std::vector<Constant> constants_;
  std::deque<std::string> kept_;
};

}  // namespace

std::vector<fs::path> add_model(FileSet& files, const fs::path& path, const Network& network, const Metadata& metadata,
                                Index most_bytes) {
  Encoder encoder(network);
  std::vector<fs::path> paths = {path};
  std::vector<std::string_view> parts = encoder.model_parts();
  std::vector<std::string_view> weights;
  if (size_of(parts) > most_bytes) {
    if (std::error_code absent; fs::is_other(path, absent) || path.parent_path() == "/dev")
      fail(ErrorKind::kUsage, "the weights are so large that they need a file beside the model; name a file after -o");
    weights = encoder.external_parts();
    const std::string name = valid_utf8(fmt::format("{}.{:016x}.data", path.filename().native(), hash_bytes(weights)));
    parts = encoder.model_parts(name);
    if (size_of(parts) > most_bytes) fail(ErrorKind::kModel, "even without its weights, the net is too large for ONNX");
    files.add(paths.emplace_back(path.parent_path() / name), weights);
  }
  Metadata all = metadata;
  if (!weights.empty()) all.emplace_back("weights", paths.back().filename());
  const std::string end = trailer(all, hash_bytes(parts));
  parts.emplace_back(end);
  files.add(path, parts);
  return paths;
}

bool has_metadata(std::string_view model, const Metadata& metadata) {
  const std::size_t length = trailer(metadata, 0).size();
  return model.size() > length &&
         model.ends_with(trailer(metadata, hash_bytes(model.substr(0, model.size() - length))));
}

std::string tensor_bytes(std::string_view name, const Tensor& tensor) {
  const std::string_view values = bytes_of(tensor.values());
  return tensor_start(tensor_header(valid_utf8(name), Type::kFloat, tensor.shape()), values).append(values);
}

}  // namespace netc::onnx
