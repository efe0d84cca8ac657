#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace netc::app {

using Json = nlohmann::ordered_json;

// With a final newline. Bytes that are not UTF-8 become U+FFFD.
inline std::string json_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

// Null for a text that is empty.
inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace netc::app
