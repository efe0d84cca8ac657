#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/tokenizer.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

#if GOOGLE_PROTOBUF_VERSION < 4022000
#include <google/protobuf/stubs/logging.h>
#else
#include <absl/log/globals.h>

#include <mutex>
#endif

// Keeps what protobuf reports. How it does so changed in its release 22.
namespace netc::caffe {

struct ParseMessage {
  int line = 0;  // From 0.
  std::string text;
};

// Of the tokenizer and the parsers.
struct ParseLog : google::protobuf::io::ErrorCollector {
  std::optional<ParseMessage> error;  // The first.
  std::vector<ParseMessage> warnings;

#if GOOGLE_PROTOBUF_VERSION < 4022000
  void AddError(int line, int /*column*/, const std::string& text) override {
    if (!error) error = {line, text};
  }
  void AddWarning(int line, int /*column*/, const std::string& text) override { warnings.push_back({line, text}); }
#else
  void RecordError(int line, int /*column*/, std::string_view text) override {
    if (!error) error = {line, std::string(text)};
  }
  void RecordWarning(int line, int /*column*/, std::string_view text) override {
    warnings.push_back({line, std::string(text)});
  }
#endif
};

// Of building a schema.
struct SchemaLog : google::protobuf::DescriptorPool::ErrorCollector {
  std::string error;  // The first.

#if GOOGLE_PROTOBUF_VERSION < 4022000
  void AddError(const std::string& /*file*/, const std::string& element, const google::protobuf::Message* /*source*/,
                ErrorLocation /*location*/, const std::string& text) override {
    if (error.empty()) error = fmt::format("{}: {}", element, text);
  }
#else
  void RecordError(std::string_view /*file*/, std::string_view element, const google::protobuf::Message* /*source*/,
                   ErrorLocation /*location*/, std::string_view text) override {
    if (error.empty()) error = fmt::format("{}: {}", element, text);
  }
#endif
};

// While any exists, protobuf writes nothing to standard error.
#if GOOGLE_PROTOBUF_VERSION < 4022000
using LogSilencer = google::protobuf::LogSilencer;
#else
class LogSilencer {
 public:
  LogSilencer() {
    const std::scoped_lock lock(mutex_);
    if (count_++ == 0) former_ = absl::MinLogLevel();
    absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  }
  ~LogSilencer() {
    const std::scoped_lock lock(mutex_);
    if (--count_ == 0) absl::SetMinLogLevel(former_);
  }

 private:
  static inline std::mutex mutex_;
  static inline int count_ = 0;
  static inline absl::LogSeverityAtLeast former_;
};
#endif

// Protobuf quotes the token at fault, which may be of any length.
inline Diagnostic syntax_error(const ParseMessage& message) {
  std::string_view text = std::string_view(message.text).substr(0, 200);
  if (text.ends_with('.')) text.remove_suffix(1);
  return diagnose("syntax error: {}; correct this line", text);
}

}  // namespace netc::caffe
