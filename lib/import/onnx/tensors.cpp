#include "onnx_import/tensors.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <set>

#include "base/bytes.h"
#include "base/half.h"

namespace netc::onnx_import {
namespace {

namespace fs = std::filesystem;

template <class Number>
double number_at(const char* bytes) {
  return static_cast<double>(read_unaligned<Number>(bytes));
}

struct Encoding {
  Index number;  // In TensorProto.
  ElementType type;
  Index bytes;
  double (*decode)(const char*);
};

constexpr Index kFloatType = 1;

constexpr auto kEncodings = std::to_array<Encoding>({
    {kFloatType, ElementType::kFloat32, 4, number_at<float>},
    {2, ElementType::kUint8, 1, number_at<std::uint8_t>},
    {3, ElementType::kInt8, 1, number_at<std::int8_t>},
    {4, ElementType::kUint16, 2, number_at<std::uint16_t>},
    {5, ElementType::kInt16, 2, number_at<std::int16_t>},
    {6, ElementType::kInt32, 4, number_at<std::int32_t>},
    {7, ElementType::kInt64, 8, number_at<std::int64_t>},
    {9, ElementType::kBool, 1, number_at<std::uint8_t>},
    {10, ElementType::kFloat32, 2,
     [](const char* at) -> double { return half_to_float(read_unaligned<std::uint16_t>(at)); }},
    {kDoubleType, ElementType::kFloat32, 8, number_at<double>},
    {12, ElementType::kUint32, 4, number_at<std::uint32_t>},
    {13, ElementType::kUint64, 8, number_at<std::uint64_t>},
});

const Encoding& encoding_of(Index type) {
  const auto* found = std::ranges::find(kEncodings, type, &Encoding::number);
  require(found != kEncodings.end(), "the element type {} is not supported; use float32, float16, integers or bool",
          type);
  return *found;
}

struct TensorFields {
  explicit TensorFields(std::string_view serialised) {
    kOnnxWire.for_each_field(serialised, [&](const WireField& field) {
      if (field.number == 1) {
        kOnnxWire.for_each_varint(field, [&](std::uint64_t size) {
          require(std::ssize(shape) < kMaxRank, "a tensor has more than {} axes", kMaxRank);
          shape.push_back(static_cast<Index>(size));
        });
      }
      if (field.number == 2) type = static_cast<Index>(field.varint);
      if (field.is_block(8)) name = field.payload;
      if (field.is_block(9)) raw = field.payload;
      if (field.number == 14) is_external = field.varint == 1;
      if (!field.is_block(13)) return;
      std::array<std::string_view, 2> entry;
      kOnnxWire.for_each_field(field.payload, [&](const WireField& part) {
        if (part.number <= 2) entry[part.number - 1] = part.payload;
      });
      if (entry[0] == "location" || entry[0] == "offset" || entry[0] == "length") external[entry[0]] = entry[1];
    });
  }

  std::string_view name;
  Shape shape;
  Index type = 0;
  std::string_view raw;
  bool is_external = false;
  Metadata external{{"location", ""}};
};

// The values of the fields for each type, as raw_data would hold them.
std::string typed_bytes(std::string_view serialised, Index bytes_each) {
  std::string bytes;
  kOnnxWire.for_each_field(serialised, [&](const WireField& field) {
    if (field.number == 4 || field.number == 10) bytes += field.payload;
    if (field.number != 5 && field.number != 7 && field.number != 11) return;
    kOnnxWire.for_each_varint(
        field, [&](std::uint64_t value) { bytes += bytes_of(std::span(&value, 1)).substr(0, bytes_each); });
  });
  return bytes;
}

bool lies_in(const fs::path& file, const fs::path& folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

void add_locations(const OnnxGraph& graph, std::set<std::string_view>& locations) {
  const auto add = [&](std::string_view tensor) {
    if (const TensorFields fields(tensor); fields.is_external) locations.insert(fields.external.at("location"));
  };
  for (const auto& [name, tensor] : graph.initializers) add(tensor);
  for (const OnnxNode& node : graph.nodes) {
    for (const Attribute& attribute : node.attributes) {
      add(attribute.tensor);
      for (const OnnxGraph& inner : attribute.graphs) add_locations(inner, locations);
    }
  }
}

}  // namespace

ElementType element_type(Index type) { return encoding_of(type).type; }

std::pair<double, double> range_of(ElementType type) {
  switch (type) {
    case ElementType::kBool:
      return {0, 1};
    case ElementType::kInt8:
      return {-128, 127};
    case ElementType::kUint8:
      return {0, 255};
    case ElementType::kInt16:
      return {-32768, 32767};
    case ElementType::kUint16:
      return {0, 65535};
    default:
      return {type == ElementType::kUint32 || type == ElementType::kUint64 ? 0 : -HUGE_VAL, HUGE_VAL};
  }
}

const StoredTensor& TensorReader::read(std::string_view serialised) {
  if (const auto known = known_.find(serialised.data()); known != known_.end()) return known->second;
  const TensorFields fields(serialised);
  check_shape(fields.shape);
  const Encoding& encoding = encoding_of(fields.type);
  const Index count = element_count(fields.shape);
  std::string typed;
  std::string_view bytes = fields.is_external ? external_bytes(fields.external, count * encoding.bytes) : fields.raw;
  if (bytes.empty()) bytes = typed = typed_bytes(serialised, encoding.bytes);
  require(std::ssize(bytes) == count * encoding.bytes,
          "the tensor '{}' is {}, but has {} values; export the model again", fields.name, to_string(fields.shape),
          std::ssize(bytes) / encoding.bytes);

  StoredTensor tensor{Tensor::uninitialized(fields.shape), encoding.type};
  const std::span<float> values = tensor.values.writable();
  const auto value = [&](Index i) { return encoding.decode(&bytes[i * encoding.bytes]); };
  if (encoding.number == kFloatType && count > 0) std::memcpy(values.data(), bytes.data(), bytes.size());
  for (Index i = 0; encoding.number != kFloatType && i < count; ++i)
    values[i] = static_cast<float>(calculate(Arithmetic::kSingle, value(i), 0));
  const auto may_be_rounded = [](float each) { return std::abs(each) >= kMaxExactInteger; };
  if (tensor.type != ElementType::kFloat32 && std::ranges::any_of(values, may_be_rounded)) {
    for (Index i = 0; i < count; ++i) tensor.exact.push_back(value(i));
  }
  return known_[serialised.data()] = std::move(tensor);
}

Paths TensorReader::files_of(const OnnxGraph& graph) const {
  std::set<std::string_view> locations;
  add_locations(graph, locations);
  return map_each(locations, [&](std::string_view location) { return locate(location); });
}

fs::path TensorReader::locate(std::string_view location) const {
  if (model_.empty()) fail(ErrorKind::kFile, "its weights are in the file '{}'; load the model by its path", location);
  const fs::path relative = fs::path(location).lexically_normal();
  const fs::path folder = fs::absolute(model_).parent_path();
  const auto require_inside = [&](bool holds) {
    if (!holds)
      fail(ErrorKind::kFile,
           "its weights file '{}' is outside the model's folder; save the model with its weights beside it", location);
  };
  require_inside(!relative.empty() && relative.is_relative() && *relative.begin() != "..");
  std::error_code absent;
  const fs::path real = fs::canonical(folder / relative, absent);
  if (absent) fail(ErrorKind::kFile, "its weights file '{}' is missing; put it beside the model", location);
  // A cache may link both files to one other folder.
  require_inside(lies_in(real, fs::canonical(folder)) || real.parent_path() == fs::canonical(model_).parent_path());
  return model_.parent_path() / relative;
}

std::string_view TensorReader::external_bytes(const Metadata& entries, Index size) {
  const auto number = [&](std::string_view key, Index otherwise) {
    const auto entry = entries.find(key);
    if (entry == entries.end()) return otherwise;
    Index value = -1;
    const char* end = entry->second.data() + entry->second.size();
    kOnnxWire.require_intact(std::from_chars(entry->second.data(), end, value).ptr == end && value >= 0);
    return value;
  };
  const fs::path path = locate(entries.at("location"));
  if (!beside_.contains(path)) beside_.emplace(path, FileBytes::in_place(path));
  const std::string_view file = beside_.at(path).bytes();
  const Index offset = number("offset", 0);
  const Index length = number("length", size);
  if (offset > std::ssize(file) || length > std::ssize(file) - offset)
    fail(ErrorKind::kFile, "its weights file '{}' is cut off; download or copy it again", path.filename().native());
  return file.substr(offset, length);
}

}  // namespace netc::onnx_import
