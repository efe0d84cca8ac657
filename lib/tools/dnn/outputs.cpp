#include "dnn/outputs.h"

#include <algorithm>

#include "dnn/arrays.h"
#include "dnn/listing.h"

namespace netc::dnn_core {
namespace {

// A head's row is a box's centre and size, its objectness, and each class's score.
constexpr Index kObjectness = 4;
constexpr Index kFirstScore = 5;

void suppress_by_class(const std::vector<float*>& rows, Index width, Suppression rule) {
  std::vector<Box> boxes;
  boxes.reserve(rows.size());
  for (const float* row : rows) boxes.push_back({row[0] - row[2] / 2, row[1] - row[3] / 2, row[2], row[3]});
  std::vector<float> scores(rows.size());
  for (Index column = kFirstScore; column < width; ++column) {
    std::ranges::transform(rows, scores.begin(), [&](float* row) { return std::exchange(row[column], 0); });
    for (const int kept : suppress(boxes, scores, rule)) rows[kept][column] = scores[kept];
  }
}

void zero_low_scores(std::span<float> image, Index width, Suppression rule) {
  std::vector<float*> live;
  for (float* row = image.data(); row < image.data() + image.size(); row += width) {
    if (row[kObjectness] > rule.least_score) {  // No score is above its objectness.
      std::replace_if(
          row + kFirstScore, row + width, [&](float score) { return score <= rule.least_score; }, 0);
      live.push_back(row);
    } else {
      std::fill(row + kFirstScore, row + width, 0);
    }
  }
  if (rule.most_overlap > 0) suppress_by_class(live, width, rule);
}

Tensor with_channels_last(const Tensor& planes) {
  const Index channels = planes.shape()[1];
  const Index area = planes.shape()[2] * planes.shape()[3];
  Tensor pixels = Tensor::uninitialized({planes.shape()[0], area, channels});
  const std::span<float> values = pixels.writable();
  for (Index plane = 0; plane < planes.shape()[0] * channels; ++plane) {
    for (Index i = 0; i < area; ++i)
      values[(plane / channels * area + i) * channels + plane % channels] = planes.data()[plane * area + i];
  }
  return pixels;
}

}  // namespace

OutputForm::OutputForm(const SourceLayer& writer) {
  if (is_head(writer)) {
    const bool is_region = writer.type == "region";
    kind_ = Kind::kHead;
    least_score_ = parameter(writer, "/thresh", is_region ? 0.001F : 0.2F);
    most_overlap_ = parameter(writer, "/nms_threshold", is_region ? 0.4F : 0.0F);
  } else if (writer.type == kBeforeHead) {
    kind_ = Kind::kChannelsLast;
  } else if (writer.type == "DetectionOutput") {
    kind_ = Kind::kDetections;
    rows_ = parameter(writer, "/detection_output_param/keep_top_k", Index{0});
  }
}

Shape OutputForm::shape(Shape given, Index images) const {
  if (kind_ == Kind::kHead && given.size() == 3 && given[0] == 1) given.erase(given.begin());
  if (kind_ == Kind::kDetections && given.size() == 4) given[2] = std::max(given[2], rows_ * images);
  if (kind_ == Kind::kChannelsLast && given.size() == 4) std::rotate(given.begin() + 1, given.begin() + 2, given.end());
  return as_mat(given);
}

Tensor OutputForm::apply(Tensor output, Index images, bool heads_suppress) const {
  const Shape& given = output.shape();
  if (kind_ == Kind::kChannelsLast && given.size() == 4)
    return with_channels_last(output).reshaped(shape(given, images));
  if (kind_ == Kind::kHead && given.size() == 3) {  // A custom layer may have any shape.
    const Index size = given[1] * given[2];
    for (Index image = 0; image < given[0] && given[2] > kFirstScore; ++image) {
      zero_low_scores(output.writable().subspan(image * size, size), given[2],
                      {least_score_, heads_suppress ? most_overlap_ : 0, 1, 0});
    }
  } else if (kind_ == Kind::kDetections && given.size() == 4 && given[3] == 7) {
    // Caffe gives just the detections, or rows of -1 for none. OpenCV fills a fixed number of rows up with zeros.
    Tensor padded = Tensor::filled(shape(given, images), 0);
    if (output.values()[1] >= 0) std::ranges::copy(output.values(), padded.writable().begin());
    return padded;
  }
  return output.reshaped(shape(given, images));
}

}  // namespace netc::dnn_core
