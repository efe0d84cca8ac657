#include "binding.h"
#include "netc/device.h"
#include "netc/pictures/ledger.h"

// The two halves of netrun's folder job, which netc.cluster runs on different machines.
namespace netc::python {
namespace {

namespace fs = std::filesystem;

// A PictureEntry, with a path that holds in any working folder.
using EntryRow = std::tuple<std::string, std::string, std::optional<Index>, std::string>;
// A line of results, with its picture's name, its error and its rank.
using AnswerRow = std::tuple<std::string, std::string, std::string, std::optional<Index>>;

void open_ledger(Ledger* ledger, const Model& model, const Paths& places, const std::optional<fs::path>& root,
                 const fs::path& results, bool resume, Index top, std::optional<float> threshold) {
  const FolderJob job{.places = places,
                      .root = root.value_or(""),
                      .pipeline = {.summary = options_for_answers(model, {top, threshold})},
                      .results = results,
                      .resume = resume};
  new (ledger) Ledger(model, job, count_pictures(job));
}

std::vector<EntryRow> take_shard(Ledger& ledger, Index most) {
  std::vector<EntryRow> rows;
  const fs::path here = fs::current_path();
  for (std::optional<PictureEntry> entry; std::ssize(rows) < most && (entry = ledger.next());) {
    rows.emplace_back(entry->name, entry->path.empty() ? fs::path() : here / entry->path, entry->truth, entry->error);
  }
  return rows;
}

void add_answers(Ledger& ledger, const std::vector<AnswerRow>& rows) {
  for (const auto& [line, name, error, rank] : rows) ledger.add(line, !error.empty(), rank);
}

auto tally_of(const Ledger& ledger) {
  const Tally& tally = ledger.tally();
  return std::tuple(tally.total, tally.done, tally.resumed, tally.failed, tally.ranked, tally.top1, tally.top5);
}

// Each run has one thread, since the worker has a thread for each of its cores.
void open_pipeline(PicturePipeline* pipeline, const Model& model, const std::string& device,
                   const std::string& precision, bool tune, Index top, std::optional<float> threshold, Index shard) {
  PipelineOptions options{.session = {.threads = 1, .precision = parse_precision(precision), .tune = tune},
                          .summary = options_for_answers(model, {top, threshold})};
  parse_device(device, options.session);
  new (pipeline) PicturePipeline(model, options, shard);
}

std::vector<AnswerRow> run_shard(const PicturePipeline& pipeline, const std::vector<EntryRow>& entries,
                                 const std::string& setup) {
  std::size_t taken = 0;
  const auto next = [&]() -> std::optional<PictureEntry> {
    if (taken == entries.size()) return std::nullopt;
    const auto& [name, path, truth, error] = entries[taken++];
    return PictureEntry{name, path, truth, error};
  };
  std::vector<AnswerRow> rows;
  pipeline.run(next, [&](const Answer& answer) {
    rows.emplace_back(answer_json(answer, setup), answer.file, answer.error, answer.rank);
  });
  return rows;
}

}  // namespace

void bind_folder(nb::module_& module) {
  const nb::call_guard<ReleasedGil> released;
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
