#include "jobs/job_state.h"

#include <fmt/ranges.h>

#include <utility>

#include "api/device.h"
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
  if (const Precision precision = pipeline.session.precision; precision != Precision::kFp32)
    text += fmt::format(" {}", precision_name(precision));
  return fmt::format("{:08x}", static_cast<std::uint32_t>(hash_bytes(text)));
}

}  // namespace

void JobTotals::add(bool has_failed, std::optional<Index> rank) {
  ++done;
  if (has_failed) ++failed;
  if (!rank) return;
  ++ranked;
  if (*rank == 1) ++top1;
  if (*rank <= 5) ++top5;
}

std::string JobTotals::describe(double seconds) const {
  std::string text = describe_rate(done - resumed, "image", seconds);
  if (resumed > 0) text += fmt::format(", and {} before", resumed);
  if (failed > 0) text += fmt::format("; {} failed", failed);
  if (postponed > 0) text += fmt::format("; {} not done for want of memory", postponed);
  if (ranked > 0)
    text += fmt::format("; top-1 {:.2f}% and top-5 {:.2f}% of {}", 100 * accuracy(top1), 100 * accuracy(top5), ranked);
  return text;
}

std::string describe_rate(Index count, std::string_view noun, double seconds) {
  return fmt::format("{} {}{} in {:.2f} s ({:.1f} a second)", count, noun, count == 1 ? "" : "s", seconds,
                     static_cast<double>(count) / seconds);
}

JobState::JobState(const Model& model, const FolderJob& job, const ImageSet& images)
    : images_(images.open()), totals_{.total = images.count()} {
  if (job.results.empty()) return;
  Paths sources = internals(model).sources();
  sources.insert(sources.end(), job.places.begin(), job.places.end());
  refuse_to_overwrite(job.results, sources);
  setup_ = describe_setup(model, job.pipeline);
  ResultsFile& results = results_.emplace(job.results);
  if (!job.resume) {
    results.start_afresh(job.overwrite, /*can_resume=*/true);
    return;
  }
  results.resume([&](const StoredResult& result) {
    if (result.setup != setup_) {
      throw Error(ErrorKind::kFile, "it was made with another model or other options; use those, or another file",
                  {job.results});
    }
    done_.add(result);
    totals_.add(result.failed, result.rank);
  });
  totals_.resumed = totals_.done;
  // Images that have gone since keep their lines.
  totals_.total += within({job.results}, [&] { return done_.match(images); });
  results.drop_the_rest();
}

std::optional<ImageEntry> JobState::next() {
  std::optional<ImageEntry> entry = images_();
  while (entry && done_.claim(*entry)) entry = images_();
  if (entry && done_.is_name_taken(*entry))
    entry->name = image_name((std::filesystem::current_path() / entry->path).native());
  return entry;
}

void JobState::add(std::string_view line, bool has_failed, std::optional<Index> rank) {
  if (results_) results_->append(line);
  totals_.add(has_failed, rank);
}

void JobState::close() {
  if (std::optional<ResultsFile> results = std::exchange(results_, std::nullopt)) results->finish();
}

}  // namespace netc
