#include "convert/batch.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>

#include "api/image_settings.h"
#include "api/loading.h"
#include "base/available_memory.h"
#include "base/file.h"
#include "convert/memory_budget.h"
#include "executor/pool.h"
#include "executor/topology.h"
#include "runtime/stopwatch.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

bool is_netc_up_to_date(const BatchEntry& entry, const ModelOptions& options) {
  const Import stored = import_model({entry.output});
  return stored.provenance == provenance_of(entry.files, options) &&
         stored.pictures == gather_picture_settings(stored.graph, entry.files, options.pictures);
}

std::string layers_json(const BatchEntry& entry, ModelOptions options) {
  options.fuse = false;
  return ModelData::outline(entry.files, options).layers_json();
}

BatchStatus convert(const BatchEntry& entry, const ModelOptions& options, const BatchFormat& format,
                    MemoryBudget& budget) {
  try {
    if (fs::exists(entry.output) && format.is_up_to_date(entry, options)) return BatchStatus::kUnchanged;
  } catch (const Error&) {  // Damaged, and so made again.
  }
  const MemoryBudget::Share share(budget, memory_to_convert(entry.files, options));
  format.write(entry, options);
  return BatchStatus::kConverted;
}

void attempt(BatchEntry& entry, ModelOptions options, const BatchFormat& format, MemoryBudget& budget) {
  options.on_note = [&](const std::string& note) { entry.notes.push_back(note); };
  try {
    entry.status = within({entry.source}, [&] { return convert(entry, options, format, budget); });
  } catch (const Error& error) {
    entry.reason = with_flags(error);
  } catch (const std::exception& error) {
    entry.reason = fmt::format("{}: {}", entry.source.native(), error.what());
  }
}

}  // namespace

Model load_entry(const BatchEntry& entry, const ModelOptions& options) {
  return load_model(entry.files, options, {.pairing = Pairing{.doubt = entry.doubt}});
}

BatchFormat netc_format() {
  return {".netc", is_netc_up_to_date, [](const BatchEntry& entry, const ModelOptions& options) {
            const Model model = load_entry(entry, options);
            make_folders(entry.output.parent_path());
            model.save(entry.output);
          }};
}

BatchFormat json_format() {
  return {".json",
          [](const BatchEntry& entry, ModelOptions options) {
            options.on_note = [](const std::string&) {};
            const std::string json = layers_json(entry, options);
            return FileBytes::start_of(entry.output, json.size() + 1).bytes() == json;
          },
          [](const BatchEntry& entry, const ModelOptions& options) {
            const std::string json = layers_json(entry, options);
            make_folders(entry.output.parent_path());
            refuse_to_overwrite(entry.output, source_paths(entry.files, options));
            write_file(entry.output, json);
          }};
}

void convert_batch(std::vector<BatchEntry>& entries, const ModelOptions& options, const BatchFormat& format, int jobs,
                   const std::function<void(const BatchEntry&)>& on_done) {
  std::set<fs::path> folders;
  for (const BatchEntry& entry : entries) folders.insert(entry.output.parent_path());
  std::ranges::for_each(folders, remove_abandoned_files);

  MemoryBudget budget(available_memory());
  std::atomic<std::size_t> next = 0;
  std::mutex reporting;
  const auto work = [&] {
    for (std::size_t i = next++; i < entries.size(); i = next++) {
      BatchEntry& entry = entries[i];
      if (!entry.files.all().empty()) entry.seconds = seconds_of([&] { attempt(entry, options, format, budget); });
      const std::scoped_lock lock(reporting);
      on_done(entry);
    }
  };
  on_threads(std::min<Index>(jobs > 0 ? jobs : usable_cores(), std::ssize(entries)), work);
}

}  // namespace netc
