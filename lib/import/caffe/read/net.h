#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "caffe.pb.h"
#include "caffe/layer_details.h"
#include "caffe/layer_types.h"
#include "importer/importer.h"

namespace netc::caffe {

struct UnknownField {
  const google::protobuf::Descriptor* message = nullptr;  // The block that it stands in.
  std::string name;                                       // Its number, if it comes from a caffemodel.
  int line = 0;
  std::string value;  // Set if the field is known, and it is this value that its enum lacks.
};

using Fields = decltype(LayerDefinition::fields);

// A layer of any generation, in the current one's form.
struct NetLayer {
  pb::LayerParameter definition;
  int line = 0;
  std::vector<UnknownField> unknown_fields;
  std::shared_ptr<const Parameters> parameters;  // As a fork's own schema or another format reads the layer.
  Fields fields;                                 // Known or not. Only if there are custom layers to read them.
};

// What a file says of its net.
struct Net {
  std::string file;
  bool is_binary = false;
  // A format that shares the lowering has its own types.
  const LayerType* (*find_own_type)(std::string_view) = nullptr;
  pb::NetParameter header;  // Without layers.
  std::vector<NetLayer> layers;
  std::vector<UnknownField> unknown_fields;  // Outside the layers.
  std::vector<Error> errors;                 // Those that its reader read on past. With any, the layers are incomplete.
  std::vector<Error> warnings;

  Location locate(const NetLayer& layer) const { return {file, layer.line, layer.definition.name()}; }
};

// The steps of reading, each in its own file of this folder.

Net read_prototxt(const ModelFiles& files, const ModelOptions& options);

// Drops the layers that the rules on phase, level and stage leave out.
void keep_phase(Net& net, const ModelOptions& options);

// Throws, saying what the file seems to be instead, unless it is of the kind wanted and within its size limit.
// It tells that by the file's start, since opening may copy it.
FileBytes open_as(FileKind wanted, const std::filesystem::path& path, const HeldFiles& held);

// Gives each layer its fields, without any schema. The net has been parsed from the text, and still has all its layers.
void add_fields(std::string_view text, Net& net);

// An empty NetParameter of a fork's own caffe.proto, which is compiled at run time.
std::shared_ptr<google::protobuf::Message> new_fork_net(const std::filesystem::path& path);

// The fields that a layer sets as a JSON object, without its name, type, connections and weights.
Parameters parameters_json(const google::protobuf::Message& layer);

// A V1 layer, or the V0 layer inside it, in the current form. A type that netc lacks keeps its spelling.
pb::LayerParameter upgrade(const pb::V1LayerParameter& old);

// Replaces each V0 padding layer by the pad of the layers that read it.
void fold_padding_layers(Net& net);

}  // namespace netc::caffe
