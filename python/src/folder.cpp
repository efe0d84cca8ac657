#include "api/device.h"
#include "binding.h"
#include "jobs/job_state.h"

// The two halves of netrun's folder job, which netc.cluster runs on different machines.
namespace netc::python {
namespace {

namespace fs = std::filesystem;

// An ImageEntry, with a path that holds in any working folder.
using EntryRow = std::tuple<std::string, std::string, std::optional<Index>, std::string, std::uint64_t>;
// A line of results, with its image's name, its error and its rank. A postponed image's line is empty.
using ResultRow = std::tuple<std::string, std::string, std::string, std::optional<Index>>;
// The counts of JobTotals, in the order of Python's Tally.
using TotalsRow = std::tuple<Index, Index, Index, Index, Index, Index, Index, Index>;

void open_state(JobState* state, const Model& model, const Paths& places, const ImageSet& images,
                const fs::path& results, bool resume, bool overwrite, const std::string& precision, Index top,
                std::optional<float> threshold) {
  const FolderJob job{.places = places,
                      .pipeline = {.session = {.precision = parse_precision(precision)},
                                   .summary = options_for_results(model, {top, threshold})},
                      .results = results,
                      .resume = resume,
                      .overwrite = overwrite};
  new (state) JobState(model, job, images);
}

void open_images(ImageSet* images, const Paths& places, const std::optional<fs::path>& root) {
  new (images) ImageSet(places, root.value_or(""));
}

std::vector<EntryRow> take_shard(JobState& state, Index most) {
  std::vector<EntryRow> rows;
  const fs::path here = fs::current_path();
  for (std::optional<ImageEntry> entry; std::ssize(rows) < most && (entry = state.next());) {
    rows.emplace_back(entry->name, entry->path.empty() ? fs::path() : here / entry->path, entry->truth, entry->error,
                      entry->id);
  }
  return rows;
}

void add_results(JobState& state, const std::vector<ResultRow>& rows) {
  for (const auto& [line, name, error, rank] : rows) {
    if (line.empty()) {
      state.postpone();
    } else {
      state.add(line, !error.empty(), rank);
    }
  }
}

TotalsRow totals_of(const JobState& state) {
  const JobTotals& totals = state.totals();
  return {totals.total,  totals.done, totals.resumed, totals.failed,
          totals.ranked, totals.top1, totals.top5,    totals.postponed};
}

std::string describe_totals(const TotalsRow& totals, double seconds) {
  const auto [total, done, resumed, failed, ranked, top1, top5, postponed] = totals;
  return JobTotals{total, done, resumed, failed, postponed, ranked, top1, top5}.describe(seconds);
}

// Each run has one thread, since the worker has a thread for each of its cores.
void open_pipeline(ImagePipeline* pipeline, const Model& model, const std::string& device, const std::string& precision,
                   bool tune, Index top, std::optional<float> threshold, Index shard) {
  const PipelineOptions options{.session = session_options(device, 1, precision, tune),
                                .summary = options_for_results(model, {top, threshold})};
  new (pipeline) ImagePipeline(model, options, shard);
}

std::vector<ResultRow> run_shard(const ImagePipeline& pipeline, const std::vector<EntryRow>& entries,
                                 const std::string& setup) {
  std::size_t taken = 0;
  const auto next = [&]() -> std::optional<ImageEntry> {
    if (taken == entries.size()) return std::nullopt;
    const auto& [name, path, truth, error, id] = entries[taken++];
    return ImageEntry{name, path, truth, error, id};
  };
  std::vector<ResultRow> rows;
  const auto take = [&](const InferenceResult& result) {
    rows.emplace_back(result.line, result.file, result.error, result.rank);
  };
  pipeline.run(next, take, setup);
  return rows;
}

}  // namespace

void bind_folder(nb::module_& module) {
  module.def("describe_totals", describe_totals);
  nb::class_<ImageSet>(module, "ImageSet")
      .def("__init__", open_images, Released())
      .def_prop_ro("passed_over", &ImageSet::passed_over);
  nb::class_<JobState>(module, "JobState")
      .def("__init__", open_state, Released())
      .def_prop_ro("setup", &JobState::setup)
      .def("tally", totals_of)
      .def("take", take_shard, Released())
      .def("add", add_results, Released())
      .def("close", &JobState::close, Released());
  nb::class_<ImagePipeline>(module, "ImagePipeline")
      .def("__init__", open_pipeline, Released())
      .def("run", run_shard, Released());
}

}  // namespace netc::python
