#include "convert/batch.h"

#include <algorithm>

#include "base/file.h"
#include "base/file_set.h"
#include "commands.h"
#include "common/console.h"
#include "common/result_files.h"
#include "describe.h"
#include "toonnx/save.h"

namespace netc::app {
namespace {

namespace fs = std::filesystem;

// Done before the work, which may be long.
void prepare_report(const fs::path& path, std::string_view extension, const std::vector<BatchEntry>& entries,
                    ResultFiles& results) {
  if (path.empty() || is_standard_output(path)) return results.claim(path, extension);
  for (const BatchEntry& entry : entries) {
    if (entry.output.filename() != path.filename() || fs::weakly_canonical(entry.output) != fs::weakly_canonical(path))
      continue;
    fail(ErrorKind::kUsage, "the report would overwrite the result of {}; give it another name", entry.source.native());
  }
  const fs::path folder = fs::absolute(path).parent_path();
  make_folders(folder);
  results.claim(path, extension);
  remove_abandoned_files(folder);
}

void log_entry(const BatchEntry& entry) {
  for (const std::string& note : entry.notes) log_note(fmt::format("{}: {}", entry.source.native(), note));
  if (entry.status == BatchStatus::kFailed) {
    log_error(entry.reason);
  } else if (entry.status == BatchStatus::kSkipped) {
    log_note(fmt::format("{}: skipped: {}", entry.source.native(), entry.reason));
  } else if (entry.status == BatchStatus::kConverted) {
    log_note(fmt::format("wrote {} from {}", entry.output.native(), list_names(entry.files.all())));
  }
}

}  // namespace

bool run_batch(const Arguments& arguments) {
  const BatchFormat format = arguments.format == Format::kOnnx   ? onnx::batch_format(arguments.onnx)
                             : arguments.format == Format::kJson ? json_format()
                                                                 : netc_format();
  std::vector<BatchEntry> entries = plan_batch(arguments.batch, arguments.output_dir, format.extension);
  if (entries.empty())
    throw Error(ErrorKind::kFile, "there is no prototxt, caffemodel or cfg under it", {arguments.batch});
  make_folders(arguments.output_dir);
  Paths sources = source_paths({}, arguments.options);
  for (const BatchEntry& entry : entries) sources.push_back(entry.source);
  ResultFiles reports(std::move(sources));
  prepare_report(arguments.report, ".json", entries, reports);
  prepare_report(arguments.junit, ".xml", entries, reports);

  Index done = 0;
  show_progress(done, std::ssize(entries));
  convert_batch(entries, arguments.options, format, arguments.jobs, [&](const BatchEntry& entry) {
    log_entry(entry);
    show_progress(++done, std::ssize(entries));
  });
  clear_progress();

  FileSet files;
  if (!arguments.report.empty()) files.add(arguments.report, batch_json(entries));
  if (!arguments.junit.empty()) files.add(arguments.junit, batch_junit(entries));
  files.commit();
  const auto count = [&](BatchStatus status) { return std::ranges::count(entries, status, &BatchEntry::status); };
  print(fmt::format("{} converted, {} unchanged, {} skipped, {} failed\n", count(BatchStatus::kConverted),
                    count(BatchStatus::kUnchanged), count(BatchStatus::kSkipped), count(BatchStatus::kFailed)));
  return count(BatchStatus::kFailed) == 0;
}

}  // namespace netc::app
