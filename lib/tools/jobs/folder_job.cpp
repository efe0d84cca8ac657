#include "jobs/folder_job.h"

#include "jobs/job_state.h"

namespace netc {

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

JobTotals run_folder_job(const Model& model, const FolderJob& job) {
  const ImageSet images(job.places, job.root);
  const ImagePipeline pipeline(model, job.pipeline, images.count());
  JobState state(model, job, images);
  job.on_start(images, pipeline, state.totals());
  const auto take = [&](const InferenceResult& result) {
    if (result.is_postponed) {
      state.postpone();
    } else {
      state.add(result.line, !result.error.empty(), result.rank);
    }
    job.on_result(result, state.totals());
  };
  pipeline.run([&] { return state.next(); }, take, state.setup());
  state.close();
  return state.totals();
}

}  // namespace netc
