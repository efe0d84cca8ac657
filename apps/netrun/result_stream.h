#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "api/file_kind.h"
#include "arguments.h"
#include "common/console.h"
#include "common/result_files.h"
#include "report.h"

namespace netc::app {

// Prints the result of each image or frame, unless a file takes them, and then the totals.
class ResultStream {
 public:
  explicit ResultStream(const Arguments& arguments)
      : json_(arguments.json), lines_(is_standard_output(arguments.results)), file_(lines_ ? "" : arguments.results) {
    if (lines_ && (json_ || arguments.resume)) fail(ErrorKind::kUsage, "--json and --resume need a file for --results");
    if (lower_extension(file_) == ".csv")
      fail(ErrorKind::kUsage, "--results writes lines of JSON, not CSV; end the name in .jsonl");
  }

  // Empty if there is none.
  const std::filesystem::path& file() const { return file_; }

  void add(const InferenceResult& result) {
    const bool as_text = !json_ && !lines_ && file_.empty();
    if (!result.error.empty() && !as_text) log_error(fmt::format("{}: {}", result.file, result.error));
    if (as_text) print(result_text(result));
    if (lines_) print(result_json(result) + '\n');
    if (json_ && file_.empty())
      print((std::exchange(in_list_, true) ? ",\n" : "{\"results\": [\n") + result_json(result));
  }

  void finish(const std::string& text, const Json& totals) const {
    clear_progress();
    if (json_) {
      print(in_list_ ? "\n]," + json_text(totals).substr(1) : json_text(totals));
    } else if (lines_) {
      log_note(text);
    } else {
      print(text + '\n');
    }
  }

  // Once a JSON document has begun, an error in `work` has to end that one, and not start another.
  bool guard(const std::function<bool()>& work) const {
    try {
      return work();
    } catch (const std::exception& error) {
      if (!in_list_ || std::ferror(stdout) != 0) throw;
      log_error(with_flags(error));
      finish("", {{"error", with_flags(error)}});
      return false;
    }
  }

 private:
  bool json_;
  bool lines_;
  std::filesystem::path file_;
  bool in_list_ = false;
};

}  // namespace netc::app
