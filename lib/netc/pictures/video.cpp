#include "netc/pictures/video.h"

#include "netc/pictures/settings.h"

namespace netc {

Index run_video(Session& session, const Preprocessor& preprocessor, RawVideo& video, const SummaryOptions& options,
                const std::function<void(const Answer&)>& take) {
  std::vector<Shape> shapes = declared_shapes(session.inputs());
  const Shape& shape = shapes[only_picture_input(session.inputs())] = preprocessor.shape_for(video.size());
  session.prepare(shapes);
  Tensor clip = Tensor::uninitialized(shape);
  const std::vector<Tensor> inputs = inputs_with(session.inputs(), clip);
  const Index frames = preprocessor.frames();
  Index count = 0;
  while (std::optional<Picture> frame = video.next()) {
    preprocessor.write(with_channels(std::move(*frame), preprocessor.channels()), clip.writable(), count % frames);
    if (++count % frames != 0) continue;
    Answer answer{.frame = count - frames, .size = video.size()};
    const std::span<const Tensor> outputs = session.run(inputs);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      answer.outputs.push_back(summarize(session.outputs()[i], outputs[i], options, preprocessor.place(video.size())));
    }
    take(answer);
  }
  if (count < frames) {
    fail(ErrorKind::kInput, "the video has {} frames, and the net needs at least {}", count, frames);
  }
  return count % frames;
}

}  // namespace netc
