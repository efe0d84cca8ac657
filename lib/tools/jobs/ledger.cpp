#include "jobs/ledger.h"

#include <fmt/ranges.h>

#include <utility>

#include "api/image_settings.h"
#include "api/model_data.h"
#include "base/bytes.h"
#include "base/hash.h"

namespace netc {
namespace {

std::string describe_setup(const Model& model, const PipelineOptions& pipeline) {
  const SummaryOptions& summary = pipeline.summary;
  const Preprocessor preprocessor = preprocessor_for(model, only_picture_input(model.inputs()));
  const Provenance made_from = internals(model).provenance();
  const std::optional<Tensor> mean = internals(model).picture_settings().preprocessing.mean;
  std::string text =
      fmt::format("{} {} {} {} {} {}", preprocessor.describe(), mean ? hash_bytes(bytes_of(mean->values())) : 0,
                  fmt::join(made_from.options, " "), summary.top, summary.threshold.value_or(kPictureThreshold),
                  fmt::join(summary.labels, "\n"));
  for (const SourceFile& source : made_from.sources) text += fmt::format(" {}", source.hash);
  if (made_from.sources.empty()) text += fmt::format(" {}", hash_bytes(model.to_memory()));  // It was built in code.
  // A .netc file's provenance lacks the options of this run, and the description rounds the scale.
  const ModelOptions& options = internals(model).options();
  if (internals(model).is_stored())
    text += fmt::format("{}{}", fmt::join(options.outputs, "\n"), fmt::join(options.pictures.scale, ","));
  if (pipeline.session.precision == Precision::kFp16) text += " fp16";
  return fmt::format("{:08x}", static_cast<std::uint32_t>(hash_bytes(text)));
}

}  // namespace

Ledger::Ledger(const Model& model, const FolderJob& job, const PictureSet& pictures)
    : pictures_(pictures.open()), tally_{.total = pictures.count()} {
  if (job.results.empty()) return;
  Paths sources = internals(model).sources();
  sources.insert(sources.end(), job.places.begin(), job.places.end());
  refuse_to_overwrite(job.results, sources);
  setup_ = describe_setup(model, job.pipeline);
  ResultsFile& results = results_.emplace(job.results);
  if (job.resume) {
    resume(results, job, pictures);
  } else {
    results.start_afresh(job.overwrite, /*can_resume=*/true);
  }
}

void Ledger::resume(ResultsFile& results, const FolderJob& job, const PictureSet& pictures) {
  results.resume([&](const StoredAnswer& answer) {
    if (answer.setup != setup_) {
      throw Error(ErrorKind::kFile, "it was made with another model or other options; use those, or another file",
                  {job.results});
    }
    done_.add(answer);
    tally_.add(answer.failed, answer.rank);
  });
  tally_.resumed = tally_.done;
  // Pictures that have gone since keep their lines.
  tally_.total += within({job.results}, [&] { return done_.match(pictures); });
  results.drop_the_rest();
}

std::optional<PictureEntry> Ledger::next() {
  std::optional<PictureEntry> entry = pictures_();
  while (entry && done_.claim(*entry)) entry = pictures_();
  if (entry && done_.is_name_taken(*entry))
    entry->name = picture_name((std::filesystem::current_path() / entry->path).native());
  return entry;
}

void Ledger::add(std::string_view line, bool has_failed, std::optional<Index> rank) {
  if (results_) results_->append(line);
  tally_.add(has_failed, rank);
}

void Ledger::close() {
  if (std::optional<ResultsFile> results = std::exchange(results_, std::nullopt)) results->finish();
}

}  // namespace netc
