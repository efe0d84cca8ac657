#include "netc/pictures/folder_job.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/hash.h"
#include "netc/pictures/results_file.h"
#include "netc/printable.h"

namespace netc {
namespace {

Index count_pictures(const FolderJob& job) {
  Index count = 0;
  for (const PictureSource next = open_pictures(job.places, job.root); next();) ++count;
  if (count == 0) throw Error(ErrorKind::kInput, "there is no JPEG or PNG picture in it", {job.places.front()});
  return count;
}

// Stands for all that an answer depends on, apart from the picture and from rounding.
std::string describe_setup(const Model& model, const PipelineOptions& options, const Preprocessor& preprocessor) {
  const Provenance made_from = model.provenance();
  const std::optional<Tensor> mean = model.picture_settings().preprocessing.mean;
  std::string text =
      fmt::format("{} {} {} {} {} {}", preprocessor.describe(), mean ? hash_bytes(bytes_of(mean->values())) : 0,
                  fmt::join(made_from.options, " "), options.summary.top,
                  options.summary.threshold.value_or(kPictureThreshold), fmt::join(options.summary.labels, "\n"));
  for (const SourceFile& source : made_from.sources) text += fmt::format(" {}", source.hash);
  return fmt::format("{:08x}", static_cast<std::uint32_t>(hash_bytes(text)));
}

// The pictures that have a line, in 8 bytes each. One that is listed twice needs two lines.
class DoneNames {
 public:
  void add(const std::string& name) { hashes_.push_back(hash_bytes(name)); }

  // Call once, after the last add().
  void seal() {
    std::ranges::sort(hashes_);
    claimed_.resize(hashes_.size());
  }

  // Whether the picture has a line that no earlier call took.
  bool claim(const std::string& name) {
    if (hashes_.empty()) return false;
    const auto [first, last] = std::equal_range(hashes_.begin(), hashes_.end(), hash_bytes(valid_utf8(name)));
    const auto end = claimed_.begin() + (last - hashes_.begin());
    const auto free = std::partition_point(claimed_.begin() + (first - hashes_.begin()), end, std::identity());
    if (free == end) return false;
    *free = true;
    return true;
  }

 private:
  std::vector<std::uint64_t> hashes_;
  std::vector<bool> claimed_;
};

DoneNames resume(ResultsFile& results, const FolderJob& job, const std::string& setup, Tally& tally) {
  DoneNames done;
  results.read([&](const StoredAnswer& answer) {
    if (answer.setup != setup) {
      throw Error(ErrorKind::kFile, "it was made with another model or other options; use those, or leave out --resume",
                  {job.results});
    }
    done.add(answer.file);
    tally.add(answer.failed, answer.rank);
  });
  done.seal();
  tally.resumed = tally.done;

  DoneNames unclaimed = done;
  Index known = 0;
  const PictureSource next = open_pictures(job.places, job.root);
  while (const std::optional<PictureEntry> entry = next()) known += unclaimed.claim(entry->name) ? 1 : 0;
  tally.total += tally.resumed - known;  // Pictures that have gone since keep their lines.
  results.keep();
  return done;
}

void start_afresh(ResultsFile& results, const FolderJob& job, const std::string& setup, Index total) {
  Index alike = 0;
  results.read([&](const StoredAnswer& answer) { alike += answer.setup == setup ? 1 : 0; });
  if (alike > 0 && alike < total) {
    throw Error(ErrorKind::kFile,
                fmt::format("it holds the results for {} of {} pictures; add --resume to finish them, or remove it",
                            alike, total),
                {job.results});
  }
  results.clear();
}

}  // namespace

void Tally::add(bool has_failed, std::optional<Index> rank) {
  ++done;
  if (has_failed) ++failed;
  if (!rank) return;
  ++ranked;
  if (*rank == 1) ++top1;
  if (*rank <= 5) ++top5;
}

Tally run_folder_job(const Model& model, const FolderJob& job) {
  Tally tally{.total = count_pictures(job)};
  PicturePipeline pipeline(model, job.pipeline, tally.total);

  std::optional<ResultsFile> results;
  std::string setup;
  DoneNames done;
  if (!job.results.empty()) {
    Paths sources = model.sources();
    sources.insert(sources.end(), job.places.begin(), job.places.end());
    refuse_to_overwrite(job.results, sources);
    setup = describe_setup(model, job.pipeline, pipeline.preprocessor());
    results.emplace(job.results);
    if (job.resume) {
      done = resume(*results, job, setup, tally);
    } else {
      start_afresh(*results, job, setup, tally.total);
    }
  }

  job.on_start(pipeline, tally);
  const PictureSource all = open_pictures(job.places, job.root);
  const auto remaining = [&] {
    std::optional<PictureEntry> entry = all();
    while (entry && done.claim(entry->name)) entry = all();
    return entry;
  };
  pipeline.run(remaining, [&](const Answer& answer) {
    if (results) results->append(answer_json(answer, setup));
    tally.add(!answer.error.empty(), answer.rank);
    job.on_answer(answer, tally);
  });
  if (results) results->finish();
  return tally;
}

}  // namespace netc
