#include <algorithm>
#include <cmath>

#include "common/console.h"
#include "jobs/job_state.h"
#include "modes.h"
#include "result_stream.h"

namespace netc::app {
namespace {

void report_totals(const ResultStream& output, const JobTotals& totals, Index passed_over, double seconds) {
  std::string text = totals.describe(seconds);
  Json fields{{"pictures", totals.done}, {"resumed", totals.resumed}, {"failed", totals.failed}, {"seconds", seconds}};
  if (totals.postponed > 0) fields["postponed"] = totals.postponed;
  if (passed_over > 0) {
    text += fmt::format("; {} passed over", count_of(passed_over, "path"));
    fields["passed_over"] = passed_over;
  }
  if (totals.ranked > 0) {
    fields["accuracy"] = {
        {"pictures", totals.ranked}, {"top1", totals.accuracy(totals.top1)}, {"top5", totals.accuracy(totals.top5)}};
  }
  output.finish(text, fields);
}

void show_totals(const JobTotals& totals, double seconds) {
  if (totals.done == totals.resumed) return;
  const double rate = static_cast<double>(totals.done - totals.resumed) / seconds;
  const Index left = std::llround(static_cast<double>(std::max<Index>(totals.total - totals.done, 0)) / rate);
  show_progress(totals.done, totals.total, fmt::format("{:.0f} a second, {}:{:02} left", rate, left / 60, left % 60));
}

}  // namespace

bool run_folder(const Request& request) {
  if (request.inputs.empty()) fail(ErrorKind::kUsage, "--results needs a folder, a list of images, or --video");
  const Arguments& arguments = request.arguments;
  constexpr double kSecondsBetweenBars = 0.1;
  ResultStream output(arguments);
  const FolderJob job{
      .places = request.inputs,
      .pipeline = {arguments.device_options, options_for_results(request.model, arguments.summary), arguments.batch},
      .results = output.file(),
      .resume = arguments.resume,
      .overwrite = arguments.overwrite};
  const ImageSet images(job.places, arguments.root);
  const ImagePipeline pipeline(request.model, job.pipeline, images.count());
  JobState state(request.model, job, images);
  const JobTotals& totals = state.totals();
  std::ranges::for_each(images.passed_over(), log_note);
  if (const Index gone = totals.total - images.count(); gone > 0)
    log_note(fmt::format("the totals include {} of images that are not among these", count_of(gone, "line")));
  log_note(fmt::format("{}: {}", count_of(totals.total, "image"), pipeline.preprocessor().describe()));
  log_detail(pipeline.describe());

  const Clock::time_point start = Clock::now();
  double next_bar = 0;
  bool has_truths = false;
  const auto take = [&](const InferenceResult& result) {
    if (result.is_postponed) {
      state.postpone();
    } else {
      state.add(result.line, !result.error.empty(), result.rank);
    }
    output.add(result);
    has_truths |= result.truth && result.error.empty();
    if (const double seconds = seconds_since(start); seconds >= next_bar) {
      show_totals(totals, seconds);
      next_bar = seconds + kSecondsBetweenBars;
    }
  };
  return output.guard([&] {
    pipeline.run([&] { return state.next(); }, take, state.setup());
    state.close();
    if (has_truths && totals.ranked == 0) log_note("the list has labels, but no output has a score for each class");
    report_totals(output, totals, std::ssize(images.passed_over()), seconds_since(start));
    return totals.failed + totals.postponed == 0;
  });
}

}  // namespace netc::app
