#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <string_view>

// Numbers as files hold them.
namespace netc {

static_assert(std::endian::native == std::endian::little, "Files are little-endian, and are mapped as they are.");

template <class T>
std::string_view bytes_of(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// The bytes need not be aligned.
template <class T>
T read_unaligned(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

}  // namespace netc
