#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/tokenizer.h>

#include <string>
#include <string_view>

#if GOOGLE_PROTOBUF_VERSION < 4022000
#include <google/protobuf/stubs/logging.h>
#else
#include <absl/log/globals.h>

#include <mutex>
#endif

// How protobuf reports faults, which changed in its release 22.
namespace netc::caffe {

struct TextFaults : google::protobuf::io::ErrorCollector {
  virtual void add_error(int line, std::string_view text) = 0;
  virtual void add_warning(int line, std::string_view text) = 0;

#if GOOGLE_PROTOBUF_VERSION < 4022000
  void AddError(int line, int /*column*/, const std::string& text) override { add_error(line, text); }
  void AddWarning(int line, int /*column*/, const std::string& text) override { add_warning(line, text); }
#else
  void RecordError(int line, int /*column*/, std::string_view text) override { add_error(line, text); }
  void RecordWarning(int line, int /*column*/, std::string_view text) override { add_warning(line, text); }
#endif
};

struct SchemaFaults : google::protobuf::DescriptorPool::ErrorCollector {
  virtual void add_error(std::string_view element, std::string_view text) = 0;

#if GOOGLE_PROTOBUF_VERSION < 4022000
  void AddError(const std::string& /*file*/, const std::string& element, const google::protobuf::Message* /*source*/,
                ErrorLocation /*location*/, const std::string& text) override{
#else
  void RecordError(std::string_view /*file*/, std::string_view element, const google::protobuf::Message* /*source*/,
                   ErrorLocation /*location*/, std::string_view text) override {
#endif
      add_error(element, text);
}
};  // namespace netc::caffe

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

}  // namespace netc::caffe
