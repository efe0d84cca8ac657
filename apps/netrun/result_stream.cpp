#include "result_stream.h"

#include "api/file_kind.h"
#include "common/console.h"
#include "common/result_files.h"
#include "summary_text.h"

namespace netc::app {

ResultStream::ResultStream(const Arguments& arguments)
    : json_(arguments.json), lines_(is_standard_output(arguments.results)), file_(lines_ ? "" : arguments.results) {
  if (lines_ && (json_ || arguments.resume)) fail(ErrorKind::kUsage, "--json and --resume need a file for --results");
  if (lower_extension(file_) == ".csv")
    fail(ErrorKind::kUsage, "--results writes lines of JSON, not CSV; end the name in .jsonl");
}

void ResultStream::add(const InferenceResult& result) {
  const bool as_text = !json_ && !lines_ && file_.empty();
  if (!result.error.empty() && !as_text) log_error(fmt::format("{}: {}", result.file, result.error));
  if (as_text) print(result_text(result));
  if (lines_) print(result_json(result) + '\n');
  if (json_ && file_.empty())
    print((std::exchange(in_list_, true) ? ",\n" : "{\"results\": [\n") + result_json(result));
}

void ResultStream::finish(const std::string& text, const Json& totals) const {
  clear_progress();
  if (json_) {
    print(in_list_ ? "\n]," + json_text(totals).substr(1) : json_text(totals));
  } else if (lines_) {
    log_note(text);
  } else {
    print(text + '\n');
  }
}

bool ResultStream::guard(const std::function<bool()>& work) const {
  try {
    return work();
  } catch (const std::exception& error) {
    if (!in_list_ || std::ferror(stdout) != 0) throw;
    log_error(error.what());
    finish("", {{"error", error.what()}});
    return false;
  }
}

}  // namespace netc::app
