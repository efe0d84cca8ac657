#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace netc {

// XXH3, which is the same on every machine. It detects accidents, not forgery.
std::uint64_t hash_bytes(std::string_view bytes);
// Of the parts one after another.
std::uint64_t hash_bytes(std::span<const std::string_view> parts);

}  // namespace netc
