#include "streams.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "api/file_kind.h"
#include "api/image_settings.h"
#include "common/console.h"
#include "common/json.h"
#include "common/result_files.h"
#include "jobs/folder_job.h"
#include "jobs/results_file.h"
#include "jobs/sources.h"
#include "jobs/video.h"
#include "summary_text.h"

namespace netc::app {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

// Standard output has the answers, unless a file takes them, and then the totals.
class StreamOutput {
 public:
  explicit StreamOutput(const Arguments& arguments)
      : json_(arguments.json), lines_(is_standard_output(arguments.results)), file_(lines_ ? "" : arguments.results) {
    if (lines_ && (json_ || arguments.resume)) fail(ErrorKind::kUsage, "--json and --resume need a file for --results");
    if (lower_extension(file_) == ".csv")
      fail(ErrorKind::kUsage, "--results writes lines of JSON, not CSV; end the name in .jsonl");
  }

  // Empty if there is none.
  const std::filesystem::path& file() const { return file_; }

  void add(const Answer& answer) {
    const bool as_text = !json_ && !lines_ && file_.empty();
    if (!answer.error.empty() && !as_text) log_error(fmt::format("{}: {}", answer.file, answer.error));
    if (as_text) print(answer_text(answer));
    if (lines_) print(answer_json(answer) + '\n');
    if (json_ && file_.empty())
      print((std::exchange(in_list_, true) ? ",\n" : "{\"results\": [\n") + answer_json(answer));
  }

  void finish(const std::string& text, const Json& totals) const {
    clear_progress();
    if (json_) {
      print(in_list_ ? "\n]," + json_text(totals).substr(1) : json_text(totals));
    } else if (lines_) {
      log_note(text);
    } else {
      print(text + '\n');
    }
  }

  // Once the document has begun, an error has to end that one, and not start another.
  bool guard(const std::function<bool()>& work) const {
    try {
      return work();
    } catch (const std::exception& error) {
      if (!in_list_ || std::ferror(stdout) != 0) throw;
      log_error(with_flags(error));
      finish("", {{"error", with_flags(error)}});
      return false;
    }
  }

 private:
  bool json_;
  bool lines_;
  std::filesystem::path file_;
  bool in_list_ = false;
};

double share(Index part, Index whole) { return static_cast<double>(part) / static_cast<double>(whole); }

std::string rate_text(Index count, double seconds) {
  return fmt::format("in {:.2f} s ({:.1f} a second)", seconds, static_cast<double>(count) / seconds);
}

void report_tally(const StreamOutput& output, const Tally& tally, Index passed_over, double seconds) {
  std::string text = fmt::format("{} {}", count_of(tally.done - tally.resumed, "picture"),
                                 rate_text(tally.done - tally.resumed, seconds));
  if (tally.resumed > 0) text += fmt::format(", and {} before", tally.resumed);
  if (tally.failed > 0) text += fmt::format("; {} failed", tally.failed);
  Json totals{{"pictures", tally.done}, {"resumed", tally.resumed}, {"failed", tally.failed}, {"seconds", seconds}};
  if (tally.postponed > 0) {
    text += fmt::format("; {} not done for want of memory", tally.postponed);
    totals["postponed"] = tally.postponed;
  }
  if (passed_over > 0) {
    text += fmt::format("; {} passed over", count_of(passed_over, "path"));
    totals["passed_over"] = passed_over;
  }
  if (tally.ranked > 0) {
    const double top1 = share(tally.top1, tally.ranked);
    const double top5 = share(tally.top5, tally.ranked);
    text += fmt::format("; top-1 {:.2f}% and top-5 {:.2f}% of {}", 100 * top1, 100 * top5, tally.ranked);
    totals["accuracy"] = {{"pictures", tally.ranked}, {"top1", top1}, {"top5", top5}};
  }
  output.finish(text, totals);
}

void show_tally(const Tally& tally, double seconds) {
  if (tally.done == tally.resumed) return;
  const double rate = static_cast<double>(tally.done - tally.resumed) / seconds;
  const Index left = std::llround(static_cast<double>(std::max<Index>(tally.total - tally.done, 0)) / rate);
  show_progress(tally.done, tally.total, fmt::format("{:.0f} a second, {}:{:02} left", rate, left / 60, left % 60));
}

}  // namespace

bool run_many_pictures(const Model& model, const Paths& places, const DeviceOptions& device,
                       const Arguments& arguments) {
  constexpr double kSecondsBetweenBars = 0.1;
  StreamOutput output(arguments);
  FolderJob job{.places = places,
                .root = arguments.root,
                .pipeline = {device, options_for_answers(model, arguments.summary), arguments.batch},
                .results = output.file(),
                .resume = arguments.resume,
                .overwrite = arguments.overwrite};
  Clock::time_point start;
  double next_bar = 0;
  bool has_truths = false;
  Index passed_over = 0;
  job.on_start = [&](const PictureSet& pictures, const PicturePipeline& pipeline, const Tally& tally) {
    std::ranges::for_each(pictures.passed_over(), log_note);
    passed_over = std::ssize(pictures.passed_over());
    if (const Index gone = tally.total - pictures.count(); gone > 0)
      log_note(fmt::format("the totals include {} of pictures that are not among these", count_of(gone, "line")));
    log_note(fmt::format("{}: {}", count_of(tally.total, "picture"), pipeline.preprocessor().describe()));
    log_detail(pipeline.describe());
    start = Clock::now();
  };
  job.on_answer = [&](const Answer& answer, const Tally& tally) {
    output.add(answer);
    has_truths |= answer.truth && answer.error.empty();
    if (const double seconds = seconds_since(start); seconds >= next_bar) {
      show_tally(tally, seconds);
      next_bar = seconds + kSecondsBetweenBars;
    }
  };
  return output.guard([&] {
    const Tally tally = run_folder_job(model, job);
    if (has_truths && tally.ranked == 0) log_note("the list has labels, but no output has a score for each class");
    report_tally(output, tally, passed_over, seconds_since(start));
    return tally.failed + tally.postponed == 0;
  });
}

bool run_frames(Model model, const DeviceOptions& device, const Arguments& arguments) {
  if (isatty(STDIN_FILENO) != 0) fail(ErrorKind::kUsage, "--video reads standard input; pipe ffmpeg's frames into it");
  StreamOutput output(arguments);
  const Preprocessor preprocessor = preprocessor_for(model, only_picture_input(model.inputs()));
  const SummaryOptions options = options_for_answers(model, arguments.summary);
  RawVideo video = within(
      {"--video"}, [&] { return RawVideo(stdin, *arguments.video, *arguments.pixel_format, arguments.color_range); });
  Session session(std::move(model), device);
  std::optional<ResultsFile> results;
  if (!output.file().empty()) results.emplace(output.file()).start_afresh(arguments.overwrite, /*can_resume=*/false);
  log_note("each frame: " + preprocessor.describe());
  log_detail("running on " + session.device());

  return output.guard([&] {
    const Clock::time_point start = Clock::now();
    Index frames = 0;
    const Index spare = run_video(session, preprocessor, video, options, [&](const Answer& answer) {
      if (results) results->append(answer_json(answer) + '\n');
      output.add(answer);
      frames += preprocessor.frames();
    });
    if (results) results->finish();
    if (spare > 0) log_note(fmt::format("{} at the end made no whole clip", count_of(spare, "frame")));
    const double seconds = seconds_since(start);
    const std::string text = fmt::format("{} {}", count_of(frames, "frame"), rate_text(frames, seconds));
    if (arguments.json) output.finish(text, {{"frames", frames}, {"seconds", seconds}});
    if (!arguments.json) log_note(text);
    return true;
  });
}

}  // namespace netc::app
