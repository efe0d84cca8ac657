#include "base/printable.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace netc {

std::string valid_utf8(std::string_view text) {
  using Json = nlohmann::ordered_json;
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char letter : valid_utf8(text)) {
    if (const auto code = static_cast<unsigned char>(letter); code < ' ' || code == 0x7f) {
      shown += fmt::format("\\x{:02x}", code);
    } else if (code < 0xa0 && shown.ends_with('\xc2')) {  // U+0080 to U+009F, which terminals also obey.
      shown.pop_back();
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += letter;
    }
  }
  return shown;
}

std::string xml_safe(std::string_view text) {
  std::string safe = printable(text);
  for (const std::string_view forbidden : {"\uFFFE", "\uFFFF"}) {
    for (auto at = safe.find(forbidden); at != std::string::npos; at = safe.find(forbidden, at)) {
      safe.replace(at, forbidden.size(), "\uFFFD");
    }
  }
  return safe;
}

}  // namespace netc
