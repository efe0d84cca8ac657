#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "caffe/read/protobuf_log.h"

namespace netc::caffe {

struct ParseMessage {
  int line = 0;  // From 0.
  std::string text;
};

// Keeps what protobuf's tokenizer and parsers report.
struct ParseLog : TextFaults {
  std::optional<ParseMessage> error;  // The first.
  std::vector<ParseMessage> warnings;

  void add_error(int line, std::string_view text) override {
    if (!error) error = {line, std::string(text)};
  }
  void add_warning(int line, std::string_view text) override { warnings.push_back({line, std::string(text)}); }
};

// Protobuf quotes the token at fault, which may be of any length.
inline Diagnostic syntax_error(const ParseMessage& message) {
  std::string_view text = std::string_view(message.text).substr(0, 200);
  if (text.ends_with('.')) text.remove_suffix(1);
  return diagnose("syntax error: {}; correct this line", text);
}

}  // namespace netc::caffe
