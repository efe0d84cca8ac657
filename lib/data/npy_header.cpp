#include "data/npy_header.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"

namespace netc {
namespace {

[[noreturn]] void fail_on(std::string_view key) {
  fail(ErrorKind::kInput, "its .npy header has no valid '{}'; save the array again with numpy.save", key);
}

// The text after the key.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::string label = fmt::format("'{}':", key);
  const std::size_t at = dictionary.find(label);
  if (at == std::string_view::npos) fail_on(key);
  return dictionary.substr(at + label.size());
}

std::string parse_type(std::string_view text) {
  if (text.starts_with('[')) fail(ErrorKind::kInput, "it holds records; save a plain array of numbers");
  const std::size_t end = text.find('\'', 1);
  if (!text.starts_with('\'') || end == std::string_view::npos) fail_on("descr");
  return std::string(text.substr(1, end - 1));
}

bool parse_order(std::string_view text) {
  if (!text.starts_with("True") && !text.starts_with("False")) fail_on("fortran_order");
  return text.starts_with("True");
}

Shape parse_shape(std::string_view text) {
  const auto skip = [&](char symbol) {
    const bool found = text.starts_with(symbol);
    if (found) text.remove_prefix(1);
    return found;
  };
  if (!skip('(')) fail_on("shape");
  Shape shape;
  while (!skip(')')) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    text.remove_prefix(end - text.data());
    skip('L');  // Python 2 marks its long integers.
    if (error != std::errc() || !(skip(',') || text.starts_with(')'))) fail_on("shape");
    check_shape(shape);
  }
  return shape;
}

}  // namespace

NpyHeader parse_npy_header(std::string_view text) {
  std::string dictionary(text);
  std::erase_if(dictionary, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  std::ranges::replace(dictionary, '"', '\'');
  return {parse_type(value_of(dictionary, "descr")), parse_order(value_of(dictionary, "fortran_order")),
          parse_shape(value_of(dictionary, "shape"))};
}

}  // namespace netc
