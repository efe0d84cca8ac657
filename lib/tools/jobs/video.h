#pragma once

#include <functional>

#include "image/raw_video.h"
#include "jobs/result_json.h"
#include "netc/session.h"

namespace netc {

// Runs each frame as soon as it has come or, for a net that takes clips, each run of so many frames.
// Returns how many frames at the end were too few for a clip.
Index run_video(const Session& session, const Preprocessor& preprocessor, RawVideo& video,
                const SummaryOptions& options, const std::function<void(const InferenceResult&)>& take);

}  // namespace netc
