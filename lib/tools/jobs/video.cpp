#include "jobs/video.h"

#include "api/image_settings.h"

namespace netc {

Index run_video(const Session& session, const Preprocessor& preprocessor, RawVideo& video,
                const SummaryOptions& options, const std::function<void(const InferenceResult&)>& take) {
  std::vector<Shape> shapes = declared_shapes(session.model().inputs());
  const Shape& shape = shapes[only_picture_input(session.model().inputs())] = preprocessor.shape_for(video.size());
  session.prepare(shapes);
  Tensor clip = Tensor::uninitialized(shape);
  const std::vector<Tensor> inputs = inputs_with(session.model().inputs(), clip);
  const Index frames = preprocessor.frames();
  Index count = 0;
  while (std::optional<Picture> frame = video.next()) {
    preprocessor.write(with_channels(std::move(*frame), preprocessor.channels()), clip.writable(), count % frames);
    if (++count % frames != 0) continue;
    InferenceResult result{.frame = count - frames, .size = video.size()};
    const std::vector<Tensor> outputs = session.run(inputs);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      result.outputs.push_back(
          summarize(session.model().outputs()[i], outputs[i], options, preprocessor.place(video.size())));
    }
    take(result);
  }
  if (count < frames) {
    fail(ErrorKind::kInput, "the video has {} frames, and the net needs at least {}", count, frames);
  }
  return count % frames;
}

}  // namespace netc
