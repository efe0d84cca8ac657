#pragma once

#include <string>
#include <string_view>

namespace netc {

// Bytes that are not UTF-8 become U+FFFD.
std::string valid_utf8(std::string_view text);

// The text as valid UTF-8 with its control characters spelt out, so that a name can neither steer a terminal nor start
// a line.
std::string printable(std::string_view text);

// The same without U+FFFE and U+FFFF, which XML has no way to hold.
std::string xml_safe(std::string_view text);

}  // namespace netc
