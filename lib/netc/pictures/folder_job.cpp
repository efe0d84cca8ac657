#include "netc/pictures/folder_job.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/hash.h"
#include "netc/model_data.h"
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
  const Provenance made_from = internals(model).provenance();
  const std::optional<Tensor> mean = internals(model).picture_settings().preprocessing.mean;
  std::string text =
      fmt::format("{} {} {} {} {} {}", preprocessor.describe(), mean ? hash_bytes(bytes_of(mean->values())) : 0,
                  fmt::join(made_from.options, " "), options.summary.top,
                  options.summary.threshold.value_or(kPictureThreshold), fmt::join(options.summary.labels, "\n"));
  for (const SourceFile& source : made_from.sources) text += fmt::format(" {}", source.hash);
  return fmt::format("{:08x}", static_cast<std::uint32_t>(hash_bytes(text)));
}

// The pictures that have a line, in 16 bytes each. One that is listed twice needs two lines.
class DoneNames {
 public:
  struct Line {
    std::uint64_t name_hash = 0;
    Index bytes = 0;  // 0 if the picture failed.
  };

  void add(const StoredAnswer& answer) { lines_.push_back({hash_bytes(answer.file), answer.bytes.value_or(0)}); }

  // Call after the last add(), and again to free the lines that were claimed.
  void rewind() {
    std::ranges::stable_sort(lines_, {}, &Line::name_hash);  // Two lists may give two files one name.
    claimed_.assign(lines_.size(), false);
  }

  // A line of this picture that no earlier call took, or null.
  const Line* claim(const std::string& name) {
    if (lines_.empty()) return nullptr;
    const std::uint64_t hash = hash_bytes(valid_utf8(name));
    const auto flag_of = [&](auto line) { return claimed_.begin() + (line - lines_.begin()); };
    const auto first = flag_of(std::ranges::lower_bound(lines_, hash, {}, &Line::name_hash));
    const auto end = flag_of(std::ranges::upper_bound(lines_, hash, {}, &Line::name_hash));
    const auto free = std::partition_point(first, end, std::identity());
    if (free == end) return nullptr;
    *free = true;
    return &lines_[free - claimed_.begin()];
  }

 private:
  std::vector<Line> lines_;
  std::vector<bool> claimed_;
};

DoneNames resume(ResultsFile& results, const FolderJob& job, const std::string& setup, Tally& tally) {
  DoneNames done;
  results.read([&](const StoredAnswer& answer) {
    if (answer.setup != setup) {
      throw Error(ErrorKind::kFile, "it was made with another model or other options; use those, or leave out --resume",
                  {job.results});
    }
    done.add(answer);
    tally.add(answer.failed, answer.rank);
  });
  done.rewind();
  tally.resumed = tally.done;

  Index known = 0;
  const PictureSource next = open_pictures(job.places, job.root);
  while (const std::optional<PictureEntry> entry = next()) {
    const DoneNames::Line* line = done.claim(entry->name);
    if (line == nullptr) continue;
    ++known;
    if (line->bytes == 0 || line->bytes == entry->bytes().value_or(line->bytes)) continue;
    throw Error(ErrorKind::kFile,
                fmt::format("its line for '{}' was made from another picture than {}; choose another file for these "
                            "pictures, or delete that line",
                            entry->name, entry->path.native()),
                {job.results});
  }
  done.rewind();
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
    Paths sources = internals(model).sources();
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
    while (entry && done.claim(entry->name) != nullptr) entry = all();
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
