#include "api/device.h"
#include "binding.h"
#include "jobs/ledger.h"

// The two halves of netrun's folder job, which netc.cluster runs on different machines.
namespace netc::python {
namespace {

namespace fs = std::filesystem;

// A PictureEntry, with a path that holds in any working folder.
using EntryRow = std::tuple<std::string, std::string, std::optional<Index>, std::string, std::uint64_t>;
// A line of results, with its picture's name, its error and its rank. A postponed picture's line is empty.
using AnswerRow = std::tuple<std::string, std::string, std::string, std::optional<Index>>;

void open_ledger(Ledger* ledger, const Model& model, const Paths& places, const PictureSet& pictures,
                 const fs::path& results, bool resume, bool overwrite, const std::string& precision, Index top,
                 std::optional<float> threshold) {
  const FolderJob job{.places = places,
                      .pipeline = {.session = {.precision = parse_precision(precision)},
                                   .summary = options_for_answers(model, {top, threshold})},
                      .results = results,
                      .resume = resume,
                      .overwrite = overwrite};
  new (ledger) Ledger(model, job, pictures);
}

void open_pictures(PictureSet* pictures, const Paths& places, const std::optional<fs::path>& root) {
  new (pictures) PictureSet(places, root.value_or(""));
}

std::vector<EntryRow> take_shard(Ledger& ledger, Index most) {
  std::vector<EntryRow> rows;
  const fs::path here = fs::current_path();
  for (std::optional<PictureEntry> entry; std::ssize(rows) < most && (entry = ledger.next());) {
    rows.emplace_back(entry->name, entry->path.empty() ? fs::path() : here / entry->path, entry->truth, entry->error,
                      entry->id);
  }
  return rows;
}

void add_answers(Ledger& ledger, const std::vector<AnswerRow>& rows) {
  for (const auto& [line, name, error, rank] : rows) {
    if (line.empty()) {
      ledger.postpone();
    } else {
      ledger.add(line, !error.empty(), rank);
    }
  }
}

auto tally_of(const Ledger& ledger) {
  const Tally& tally = ledger.tally();
  return std::tuple(tally.total, tally.done, tally.resumed, tally.failed, tally.ranked, tally.top1, tally.top5,
                    tally.postponed);
}

// Each run has one thread, since the worker has a thread for each of its cores.
void open_pipeline(PicturePipeline* pipeline, const Model& model, const std::string& device,
                   const std::string& precision, bool tune, Index top, std::optional<float> threshold, Index shard) {
  const PipelineOptions options{.session = session_options(device, 1, precision, tune),
                                .summary = options_for_answers(model, {top, threshold})};
  new (pipeline) PicturePipeline(model, options, shard);
}

std::vector<AnswerRow> run_shard(const PicturePipeline& pipeline, const std::vector<EntryRow>& entries,
                                 const std::string& setup) {
  std::size_t taken = 0;
  const auto next = [&]() -> std::optional<PictureEntry> {
    if (taken == entries.size()) return std::nullopt;
    const auto& [name, path, truth, error, id] = entries[taken++];
    return PictureEntry{name, path, truth, error, id};
  };
  std::vector<AnswerRow> rows;
  const auto take = [&](const Answer& answer) {
    rows.emplace_back(answer.line, answer.file, answer.error, answer.rank);
  };
  pipeline.run(next, take, setup);
  return rows;
}

}  // namespace

void bind_folder(nb::module_& module) {
  const nb::call_guard<ReleasedGil> released;
  nb::class_<PictureSet>(module, "PictureSet")
      .def("__init__", open_pictures, released)
      .def_prop_ro("passed_over", &PictureSet::passed_over);
  nb::class_<Ledger>(module, "Ledger")
      .def("__init__", open_ledger, released)
      .def_prop_ro("setup", &Ledger::setup)
      .def("tally", tally_of)
      .def("take", take_shard, released)
      .def("add", add_answers, released)
      .def("close", &Ledger::close, released);
  nb::class_<PicturePipeline>(module, "PicturePipeline")
      .def("__init__", open_pipeline, released)
      .def("run", run_shard, released);
}

}  // namespace netc::python
