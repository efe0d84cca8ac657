#include "netc/detector.h"

#include <algorithm>

#include "api/image_settings.h"
#include "api/summary.h"
#include "image/picture_file.h"

namespace netc {
namespace {

std::size_t output_with_detections(const std::vector<OutputInfo>& outputs) {
  const auto found = std::ranges::find(outputs, OutputKind::kDetections, &OutputInfo::kind);
  if (found == outputs.end()) {
    fail(ErrorKind::kModel, "the outputs ({}) are not detections; if the first holds YOLO's boxes, say so with {}",
         list_names(outputs), Option::kBoxes);
  }
  return found - outputs.begin();
}

}  // namespace

Detector::Detector(Session session)
    : session_(std::move(session)),
      input_(session_.model(), session_.model().inputs()[only_picture_input(session_.model().inputs())].name),
      output_(output_with_detections(session_.model().outputs())) {}

std::vector<Detection> Detector::in_file(const std::filesystem::path& path, float threshold) const {
  const Picture picture = read_picture(path, input_.preprocessor_->channels());
  const ColorMode color = picture.channels == 1 ? ColorMode::kGray : ColorMode::kRgb;
  return in_pixels({picture.bytes.data(), picture.size.width, picture.size.height, color}, threshold);
}

std::vector<Detection> Detector::in_pixels(const Pixels& pixels, float threshold) const {
  if (!(threshold >= 0 && threshold <= 1))
    fail(ErrorKind::kUsage, "the threshold is a score from 0 to 1, but got {}", threshold);
  const Model& model = session_.model();
  const std::vector<Tensor> results = session_.run(inputs_with(model.inputs(), input_.from_pixels(pixels)));
  return summarize(model.outputs()[output_], results[output_], {.threshold = threshold, .labels = model.labels()},
                   input_.preprocessor_->place({pixels.width, pixels.height}))
      .detections;
}

}  // namespace netc
