#include "caffe/read/caffemodel.h"

#include "caffe/limits.h"
#include "caffe/read/net.h"
#include "caffe/read/parse_log.h"
#include "caffe/read/wire.h"
#include "importer/messages.h"

namespace netc::caffe {
namespace {

using google::protobuf::Message;

template <class Layer>
constexpr bool kIsV1 = std::is_same_v<Layer, pb::V1LayerParameter>;

template <class Layer>
void find_weights(std::string_view bytes, bool is_mapped, StoredLayer& stored) {
  kWire.for_each_field(bytes, [&](const WireField& field) {
    if (field.is_block(Layer::kNameFieldNumber)) stored.name = field.payload;
    if (field.is_block(Layer::kBlobsFieldNumber)) {
      require(std::ssize(stored.blobs) < kMaxBlobsPerLayer, "a layer is past the limit of {} blobs", kMaxBlobsPerLayer);
      stored.blobs.emplace_back(field.payload, is_mapped);
    }
    if (kIsV1<Layer> && field.is_block(pb::V1LayerParameter::kLayerFieldNumber)) {
      find_weights<pb::V0LayerParameter>(field.payload, is_mapped, stored);
    }
  });
}

// Field by field, so that one that a fork has numbered otherwise is only unknown.
void merge_field(const WireField& field, Message& message, std::vector<UnknownField>& unknown) {
  const LogSilencer quiet;
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(field.whole.data()),
                                                static_cast<int>(field.whole.size()));
  if (!message.MergePartialFromCodedStream(&stream))
    unknown.push_back({message.GetDescriptor(), std::to_string(field.number)});
}

void collect_unknown_fields(const Message& message, std::vector<UnknownField>& unknown) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  const google::protobuf::UnknownFieldSet& strays = reflection.GetUnknownFields(message);
  for (int i = 0; i < strays.field_count(); ++i)
    unknown.push_back({message.GetDescriptor(), std::to_string(strays.field(i).number())});
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->message_type() != nullptr && !field->is_repeated())
      collect_unknown_fields(reflection.GetMessage(message, field), unknown);
  }
}

template <class Layer>
Layer parse_without_weights(std::string_view bytes, std::vector<UnknownField>& unknown) {
  Layer layer;
  kWire.for_each_field(bytes, [&](const WireField& field) {
    if constexpr (kIsV1<Layer>) {
      if (field.is_block(Layer::kLayerFieldNumber)) {
        *layer.mutable_layer() = parse_without_weights<pb::V0LayerParameter>(field.payload, unknown);
        return;
      }
    }
    if (!field.is_block(Layer::kBlobsFieldNumber)) merge_field(field, layer, unknown);
  });
  collect_unknown_fields(layer, unknown);
  return layer;
}

bool is_current_layer(const WireField& field) { return field.is_block(pb::NetParameter::kLayerFieldNumber); }
bool is_legacy_layer(const WireField& field) { return field.is_block(pb::NetParameter::kLayersFieldNumber); }

}  // namespace

Caffemodel::Caffemodel(const std::filesystem::path& path, const HeldFiles& held)
    : file_(path), mapping_(open_as(FileKind::kWeights, path, held)) {
  within({file_}, [&] {
    Index count = 0;
    kWire.for_each_field(mapping_.bytes(), [&](const WireField& field) {
      if (!is_current_layer(field) && !is_legacy_layer(field)) return;
      require(++count <= kMaxLayers, "the net is past the limit of {} layers; split it", kMaxLayers);
      StoredLayer stored;
      const auto find = is_current_layer(field) ? find_weights<pb::LayerParameter> : find_weights<pb::V1LayerParameter>;
      find(field.payload, mapping_.is_in_place(), stored);
      if (!stored.blobs.empty()) layers_.push_back(std::move(stored));
    });
    require(count > 0,
            "it holds no layers, so it may be a mean file, a solver's state or an ONNX model; name a caffemodel");
  });
}

Net Caffemodel::saved_net() const {
  Net net{.file = file_, .is_binary = true};
  kWire.for_each_field(mapping_.bytes(), [&](const WireField& field) {
    if (!is_current_layer(field) && !is_legacy_layer(field)) return merge_field(field, net.header, net.unknown_fields);
    NetLayer& layer = net.layers.emplace_back();
    layer.definition = is_current_layer(field)
                           ? parse_without_weights<pb::LayerParameter>(field.payload, layer.unknown_fields)
                           : upgrade(parse_without_weights<pb::V1LayerParameter>(field.payload, layer.unknown_fields));
    layer.definition.clear_phase();  // Caffe stamps each layer with the phase in which it was saved.
  });
  fold_padding_layers(net);
  return net;
}

}  // namespace netc::caffe
