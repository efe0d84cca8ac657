#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace netc {

// One field of a serialised protobuf message.
struct WireField {
  int number = 0;
  bool is_varint = false;
  bool is_delimited = false;
  std::uint64_t varint = 0;
  std::string_view payload;  // Of a delimited or fixed-size field.
  std::string_view whole;    // With its tag.

  bool is_block(int wanted) const { return is_delimited && number == wanted; }
};

// Reads messages where they lie. Each function throws if its message is cut off or damaged.
struct WireReader {
  void for_each_field(std::string_view message, const std::function<void(const WireField&)>& visit) const;
  // As far as the start of a message of that size shows cause for it.
  void check_start(std::string_view start, std::int64_t size) const;
  // The values of a repeated integer field, packed or not.
  void for_each_varint(const WireField& field, const std::function<void(std::uint64_t)>& visit) const;
  void require_intact(bool holds) const;

  std::string_view kind;  // Of file, such as "a caffemodel".
};

}  // namespace netc
