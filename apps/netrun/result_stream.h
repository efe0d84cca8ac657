#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "arguments.h"
#include "common/json.h"

namespace netc::app {

// Prints the result of each image or frame, unless a file takes them, and then the totals.
class ResultStream {
 public:
  explicit ResultStream(const Arguments& arguments);

  // Empty if there is none.
  const std::filesystem::path& file() const { return file_; }

  void add(const InferenceResult& result);
  void finish(const std::string& text, const Json& totals) const;

  // Once a JSON document has begun, an error in `work` has to end that one, and not start another.
  bool guard(const std::function<bool()>& work) const;

 private:
  bool json_;
  bool lines_;
  std::filesystem::path file_;
  bool in_list_ = false;
};

}  // namespace netc::app
