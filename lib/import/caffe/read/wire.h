#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace netc::caffe {

// One field of a serialised message. Parsing a caffemodel whole would copy its weights, and would fail where a fork
// has given a field's number to something else.
struct WireField {
  int number = 0;
  bool is_varint = false;
  bool is_delimited = false;
  std::uint64_t varint = 0;
  std::string_view payload;  // Of a delimited or fixed-size field.
  std::string_view whole;    // With its tag.

  bool is_block(int wanted) const { return is_delimited && number == wanted; }
};

// Throws if the message is cut off or damaged.
void for_each_wire_field(std::string_view message, const std::function<void(const WireField&)>& visit);

// The same refusal, as far as the start of a message of that size shows cause for it.
void check_wire_start(std::string_view start, std::int64_t size);

// The values of a repeated integer field, packed or not.
void for_each_varint(const WireField& field, const std::function<void(std::uint64_t)>& visit);

}  // namespace netc::caffe
