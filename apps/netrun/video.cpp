#include <unistd.h>

#include "api/image_settings.h"
#include "common/console.h"
#include "jobs/job_state.h"
#include "jobs/video.h"
#include "modes.h"
#include "result_stream.h"

namespace netc::app {

bool run_frames(const Request& request) {
  const Arguments& arguments = request.arguments;
  const Model& model = request.model;
  if (!request.inputs.empty())
    fail(ErrorKind::kUsage, "--video reads standard input, and takes no file such as '{}'", request.inputs[0].native());
  if (isatty(STDIN_FILENO) != 0) fail(ErrorKind::kUsage, "--video reads standard input; pipe ffmpeg's frames into it");
  ResultStream output(arguments);
  const Preprocessor preprocessor = preprocessor_for(model, only_picture_input(model.inputs()));
  const SummaryOptions options = options_for_results(model, arguments.summary);
  RawVideo video = within(
      {"--video"}, [&] { return RawVideo(stdin, *arguments.video, *arguments.pixel_format, arguments.color_range); });
  const Session session(model, arguments.device_options);
  std::optional<ResultsFile> results;
  if (!output.file().empty()) results.emplace(output.file()).start_afresh(arguments.overwrite, /*can_resume=*/false);
  log_note("each frame: " + preprocessor.describe());
  log_detail("running on " + session.device());

  return output.guard([&] {
    const Clock::time_point start = Clock::now();
    Index frames = 0;
    const Index spare = run_video(session, preprocessor, video, options, [&](const InferenceResult& result) {
      if (results) results->append(result_json(result) + '\n');
      output.add(result);
      frames += preprocessor.frames();
    });
    if (results) results->finish();
    if (spare > 0) log_note(fmt::format("{} at the end made no whole clip", count_of(spare, "frame")));
    const double seconds = seconds_since(start);
    const std::string text = describe_rate(frames, "frame", seconds);
    if (arguments.json) output.finish(text, {{"frames", frames}, {"seconds", seconds}});
    if (!arguments.json) log_note(text);
    return true;
  });
}

}  // namespace netc::app
