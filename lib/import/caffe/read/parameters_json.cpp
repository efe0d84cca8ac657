#include <fmt/core.h>

#include <charconv>
#include <nlohmann/json.hpp>
#include <set>

#include "caffe/read/net.h"

// Protobuf's own JSON would quote every size, since they are 64 bits wide, and drop names that are not UTF-8.
namespace netc::caffe {
namespace {

using google::protobuf::Message;
using Field = google::protobuf::FieldDescriptor;
using Json = nlohmann::ordered_json;

Json fields_json(const Message& message, const std::set<std::string_view>& left_out);

// So that 0.1 stays 0.1.
double by_shortest_digits(float value) {
  const std::string digits = fmt::format("{}", value);
  double number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

// `index` is negative for a field that is not repeated.
Json value_json(const Message& message, const Field* field, int index) {
  using Reflection = google::protobuf::Reflection;
  const Reflection& reflection = *message.GetReflection();
  const auto get = [&](auto single, auto repeated) {
    return index < 0 ? (reflection.*single)(message, field) : (reflection.*repeated)(message, field, index);
  };
  switch (field->cpp_type()) {
    case Field::CPPTYPE_INT32:
      return get(&Reflection::GetInt32, &Reflection::GetRepeatedInt32);
    case Field::CPPTYPE_INT64:
      return get(&Reflection::GetInt64, &Reflection::GetRepeatedInt64);
    case Field::CPPTYPE_UINT32:
      return get(&Reflection::GetUInt32, &Reflection::GetRepeatedUInt32);
    case Field::CPPTYPE_UINT64:
      return get(&Reflection::GetUInt64, &Reflection::GetRepeatedUInt64);
    case Field::CPPTYPE_DOUBLE:
      return get(&Reflection::GetDouble, &Reflection::GetRepeatedDouble);
    case Field::CPPTYPE_FLOAT:
      return by_shortest_digits(get(&Reflection::GetFloat, &Reflection::GetRepeatedFloat));
    case Field::CPPTYPE_BOOL:
      return get(&Reflection::GetBool, &Reflection::GetRepeatedBool);
    case Field::CPPTYPE_ENUM:
      return get(&Reflection::GetEnum, &Reflection::GetRepeatedEnum)->name();
    case Field::CPPTYPE_STRING:
      return get(&Reflection::GetString, &Reflection::GetRepeatedString);
    default:
      return fields_json(
          index < 0 ? reflection.GetMessage(message, field) : reflection.GetRepeatedMessage(message, field, index), {});
  }
}

Json fields_json(const Message& message, const std::set<std::string_view>& left_out) {
  std::vector<const Field*> fields;
  message.GetReflection()->ListFields(message, &fields);
  Json object = Json::object();
  for (const Field* field : fields) {
    if (left_out.contains(field->name())) continue;
    Json& value = object[field->name()];
    if (!field->is_repeated()) {
      value = value_json(message, field, -1);
      continue;
    }
    for (int i = 0; i < message.GetReflection()->FieldSize(message, field); ++i)
      value.push_back(value_json(message, field, i));
  }
  return object;
}

}  // namespace

Json parameters_json(const Message& layer) {
  static const std::set<std::string_view> told_elsewhere = {"name", "type", "bottom", "top", "blobs"};
  return fields_json(layer, told_elsewhere);
}

}  // namespace netc::caffe
