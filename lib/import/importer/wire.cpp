#include "importer/wire.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <utility>

#include "base/error.h"

namespace netc {
namespace {

using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

CodedInputStream open_stream(const WireReader& reader, std::string_view bytes) {
  reader.require_intact(std::in_range<int>(bytes.size()));
  return CodedInputStream(reinterpret_cast<const std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size()));
}

}  // namespace

void WireReader::require_intact(bool holds) const {
  if (!holds) fail(ErrorKind::kFile, "it is cut off, damaged or not {}; download or copy it again", kind);
}

void WireReader::for_each_field(std::string_view message, const std::function<void(const WireField&)>& visit) const {
  CodedInputStream stream = open_stream(*this, message);
  for (int start = 0; start < std::ssize(message); start = stream.CurrentPosition()) {
    const std::uint32_t tag = stream.ReadTag();
    const WireFormatLite::WireType type = WireFormatLite::GetTagWireType(tag);
    WireField field{.number = WireFormatLite::GetTagFieldNumber(tag),
                    .is_varint = type == WireFormatLite::WIRETYPE_VARINT,
                    .is_delimited = type == WireFormatLite::WIRETYPE_LENGTH_DELIMITED};
    require_intact(field.number != 0);
    int length = 0;
    if (field.is_delimited) require_intact(stream.ReadVarintSizeAsInt(&length));
    const int payload = stream.CurrentPosition();
    require_intact(field.is_varint      ? stream.ReadVarint64(&field.varint)
                   : field.is_delimited ? stream.Skip(length)
                                        : WireFormatLite::SkipField(&stream, tag));
    if (!field.is_varint) field.payload = message.substr(payload, stream.CurrentPosition() - payload);
    field.whole = message.substr(start, stream.CurrentPosition() - start);
    visit(field);
  }
}

void WireReader::check_start(std::string_view start, std::int64_t size) const {
  constexpr int kLongestHead = 20;  // A tag and a varint.
  CodedInputStream stream = open_stream(*this, start);
  while (stream.CurrentPosition() + kLongestHead <= std::ssize(start)) {
    const std::uint32_t tag = stream.ReadTag();
    const WireFormatLite::WireType type = WireFormatLite::GetTagWireType(tag);
    if (type == WireFormatLite::WIRETYPE_START_GROUP) return;  // It does not say where it ends.
    require_intact(WireFormatLite::GetTagFieldNumber(tag) != 0);
    int length = 0;
    require_intact(type == WireFormatLite::WIRETYPE_LENGTH_DELIMITED ? stream.ReadVarintSizeAsInt(&length)
                                                                     : WireFormatLite::SkipField(&stream, tag));
    require_intact(length <= size - stream.CurrentPosition());
    if (!stream.Skip(length)) return;
  }
}

void WireReader::for_each_varint(const WireField& field, const std::function<void(std::uint64_t)>& visit) const {
  if (field.is_varint) return visit(field.varint);
  CodedInputStream stream = open_stream(*this, field.payload);
  while (stream.CurrentPosition() < std::ssize(field.payload)) {
    std::uint64_t value = 0;
    require_intact(stream.ReadVarint64(&value));
    visit(value);
  }
}

}  // namespace netc
