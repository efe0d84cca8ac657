#pragma once

#include <fmt/core.h>
#include <google/protobuf/io/tokenizer.h>

#include <optional>
#include <string>
#include <vector>

namespace netc::caffe {

struct ParseMessage {
  int line = 0;  // From 0.
  std::string text;
};

// Keeps what protobuf's tokenizer and parsers report.
struct ParseLog : google::protobuf::io::ErrorCollector {
  std::optional<ParseMessage> error;  // The first.
  std::vector<ParseMessage> warnings;

  void AddError(int line, int /*column*/, const std::string& text) override {
    if (!error) error = {line, text};
  }
  void AddWarning(int line, int /*column*/, const std::string& text) override { warnings.push_back({line, text}); }
};

// Protobuf quotes the token at fault, which may be of any length.
inline std::string syntax_error(const ParseMessage& message) {
  std::string_view text = std::string_view(message.text).substr(0, 200);
  if (text.ends_with('.')) text.remove_suffix(1);
  return fmt::format("syntax error: {}; correct this line", text);
}

}  // namespace netc::caffe
