#include "onnx_import/model.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"

// The fields' numbers are those of onnx.proto.
namespace netc::onnx_import {
namespace {

bool is_default_domain(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

// The last field of that number, or an empty one.
WireField field_of(std::string_view message, int number) {
  WireField found;
  kOnnxWire.for_each_field(message, [&](const WireField& field) {
    if (field.number == number) found = field;
  });
  return found;
}

class Reader {
 public:
  OnnxModel model(std::string_view bytes) {
    OnnxModel model;
    for_each_entry(bytes, [&](const WireField& field) {
      if (field.is_block(8) && is_default_domain(field_of(field.payload, 1).payload))
        model.opset = static_cast<Index>(field_of(field.payload, 2).varint);
      if (field.is_block(14)) model.metadata[field_of(field.payload, 1).payload] = field_of(field.payload, 2).payload;
    });
    const WireField main = field_of(bytes, 7);
    kOnnxWire.require_intact(main.is_delimited);
    model.graph = graph(main.payload, 0);
    return model;
  }

 private:
  void count_entry() {
    require(++entries_ <= kMaxEntries, "it is past the limit of {} names, attributes and numbers outside its tensors",
            kMaxEntries);
  }

  void for_each_entry(std::string_view message, const std::function<void(const WireField&)>& visit) {
    kOnnxWire.for_each_field(message, [&](const WireField& field) {
      count_entry();
      visit(field);
    });
  }

  OnnxGraph graph(std::string_view bytes, Index depth) {
    require(depth <= kMaxNesting, "its graphs nest past the limit of {}", kMaxNesting);
    OnnxGraph graph;
    for_each_entry(bytes, [&](const WireField& field) {
      if (field.is_block(1)) graph.nodes.push_back(node(field.payload, depth));
      if (field.is_block(2)) graph.name = field.payload;
      if (field.is_block(5)) graph.initializers[field_of(field.payload, 8).payload] = field.payload;
      if (field.is_block(11)) graph.inputs.push_back(declaration(field.payload));
      if (field.is_block(12)) graph.outputs.push_back(declaration(field.payload));
      require(!field.is_block(15), "it has a sparse initializer; save the model with dense ones");
    });
    std::erase_if(graph.inputs, [&](const Declaration& input) { return graph.initializers.contains(input.name); });
    return graph;
  }

  Declaration declaration(std::string_view bytes) {
    const std::string_view tensor = field_of(field_of(bytes, 2).payload, 1).payload;
    Declaration declared{field_of(bytes, 1).payload, static_cast<Index>(field_of(tensor, 1).varint)};
    const WireField shape = field_of(tensor, 2);
    if (!shape.is_delimited) return declared;
    Shape& sizes = declared.sizes.emplace();
    for_each_entry(shape.payload, [&](const WireField& axis) {
      if (axis.is_block(1)) sizes.push_back(std::max<Index>(static_cast<Index>(field_of(axis.payload, 1).varint), 0));
    });
    return declared;
  }

  OnnxNode node(std::string_view bytes, Index depth) {
    require(++nodes_ <= kMaxNodes, "it is past the limit of {} nodes", kMaxNodes);
    OnnxNode node;
    std::string_view domain;
    for_each_entry(bytes, [&](const WireField& field) {
      if (field.is_block(1)) node.inputs.push_back(field.payload);
      if (field.is_block(2)) node.outputs.push_back(field.payload);
      if (field.is_block(3)) node.name = field.payload;
      if (field.is_block(4)) node.type = field.payload;
      if (field.is_block(5)) node.attributes.push_back(attribute(field.payload, depth));
      if (field.is_block(7)) domain = field.payload;
    });
    if (!is_default_domain(domain)) node.type = fmt::format("{}.{}", domain, node.type);
    for (const std::string_view output : node.outputs) node.name = node.name.empty() ? output : node.name;
    return node;
  }

  Attribute attribute(std::string_view bytes, Index depth) {
    Attribute read;
    for_each_entry(bytes, [&](const WireField& field) {
      if (field.is_block(1)) read.name = field.payload;
      if (field.is_block(4) || field.is_block(9)) read.texts.push_back(field.payload);
      if (field.is_block(5)) read.tensor = field.payload;
      if (field.is_block(6)) read.graphs.push_back(graph(field.payload, depth + 1));
      if (field.number == 20) read.kind = static_cast<Index>(field.varint);
      if (field.number == 3 || field.number == 8) {
        kOnnxWire.for_each_varint(field, [&](std::uint64_t value) {
          count_entry();
          read.integers.push_back(static_cast<Index>(value));
        });
      }
      for (std::size_t at = 0; (field.number == 2 || field.number == 7) && at + sizeof(float) <= field.payload.size();
           at += sizeof(float)) {
        count_entry();
        read.reals.push_back(read_unaligned<float>(&field.payload[at]));
      }
    });
    // Some writers leave a zero out.
    if (read.kind == Attribute::kInteger) read.integers.resize(1);
    if (read.kind == Attribute::kReal) read.reals.resize(1);
    if (read.kind == Attribute::kText) read.texts.resize(1);
    return read;
  }

  Index nodes_ = 0;
  Index entries_ = 0;
};

}  // namespace

OnnxModel read_model(std::string_view bytes) { return Reader().model(bytes); }

}  // namespace netc::onnx_import
