#include "netc/pictures/ledger.h"

#include <fmt/ranges.h>

#include <utility>

#include "base/bytes.h"
#include "base/hash.h"
#include "netc/model_data.h"
#include "netc/pictures/settings.h"

namespace netc {
namespace {

std::string describe_setup(const Model& model, const SummaryOptions& summary) {
  const Preprocessor preprocessor = preprocessor_for(model, only_picture_input(model.inputs()));
  const Provenance made_from = internals(model).provenance();
  const std::optional<Tensor> mean = internals(model).picture_settings().preprocessing.mean;
  std::string text =
      fmt::format("{} {} {} {} {} {}", preprocessor.describe(), mean ? hash_bytes(bytes_of(mean->values())) : 0,
                  fmt::join(made_from.options, " "), summary.top, summary.threshold.value_or(kPictureThreshold),
                  fmt::join(summary.labels, "\n"));
  for (const SourceFile& source : made_from.sources) text += fmt::format(" {}", source.hash);
  if (made_from.sources.empty()) text += fmt::format(" {}", hash_bytes(model.to_memory()));  // It was built in code.
  return fmt::format("{:08x}", static_cast<std::uint32_t>(hash_bytes(text)));
}

[[noreturn]] void refuse_line(const FolderJob& job, const PictureEntry& entry, std::string_view fault) {
  throw Error(ErrorKind::kFile,
              fmt::format("its line for '{}' {}; choose another file for these pictures, or delete that line",
                          entry.name, fault),
              {job.results});
}

}  // namespace

Index count_pictures(const FolderJob& job) {
  Index count = 0;
  for (const PictureSource next = open_pictures(job.places, job.root); next();) ++count;
  if (count == 0) throw Error(ErrorKind::kInput, "there is no JPEG or PNG picture in it", {job.places.front()});
  return count;
}

Ledger::Ledger(const Model& model, const FolderJob& job, Index count)
    : pictures_(open_pictures(job.places, job.root)), tally_{.total = count} {
  if (job.results.empty()) return;
  Paths sources = internals(model).sources();
  sources.insert(sources.end(), job.places.begin(), job.places.end());
  refuse_to_overwrite(job.results, sources);
  setup_ = describe_setup(model, job.pipeline.summary);
  ResultsFile& results = results_.emplace(job.results);
  if (job.resume) {
    resume(results, job);
  } else {
    refuse_unfinished(results, job);
  }
}

void Ledger::resume(ResultsFile& results, const FolderJob& job) {
  results.read([&](const StoredAnswer& answer) {
    if (answer.setup != setup_) {
      throw Error(ErrorKind::kFile, "it was made with another model or other options; use those, or leave out --resume",
                  {job.results});
    }
    done_.add(answer);
    tally_.add(answer.failed, answer.rank);
  });
  done_.rewind();
  tally_.resumed = tally_.done;

  Index unclaimed = tally_.resumed;
  PictureSource listed = open_pictures(job.places, job.root);
  for (std::optional<PictureEntry> entry; unclaimed > 0 && (entry = listed());) {
    const DonePictures::Line* line = done_.claim(*entry);
    if (line == nullptr) continue;
    --unclaimed;
    if (line->is_of_other_file(*entry))
      refuse_line(job, *entry, "was made from another picture than " + entry->path.native());
  }
  listed = open_pictures(job.places, job.root);
  for (std::optional<PictureEntry> entry; unclaimed > 0 && (entry = listed());) {
    if (done_.has_other_label(*entry)) refuse_line(job, *entry, "was made with another label than it has now");
  }
  done_.rewind();
  tally_.total += unclaimed;  // Pictures that have gone since keep their lines.
  results.keep();
}

void Ledger::refuse_unfinished(ResultsFile& results, const FolderJob& job) const {
  Index alike = 0;
  results.read([&](const StoredAnswer& answer) { alike += answer.setup == setup_ ? 1 : 0; });
  if (alike == 0 || alike >= tally_.total) return;
  throw Error(ErrorKind::kFile,
              fmt::format("it holds the results for {} of {} pictures; add --resume to finish them, or remove it",
                          alike, tally_.total),
              {job.results});
}

std::optional<PictureEntry> Ledger::next() {
  std::optional<PictureEntry> entry = pictures_();
  while (entry && done_.claim(*entry) != nullptr) entry = pictures_();
  return entry;
}

void Ledger::add(std::string line, bool has_failed, std::optional<Index> rank) {
  if (results_) {
    if (tally_.done == 0) results_->clear();  // Only now, so that a job that cannot start replaces nothing.
    results_->append(std::move(line));
  }
  tally_.add(has_failed, rank);
}

void Ledger::close() {
  if (std::optional<ResultsFile> results = std::exchange(results_, std::nullopt)) results->finish();
}

}  // namespace netc
