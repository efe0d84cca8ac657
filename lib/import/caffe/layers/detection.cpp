#include <cmath>
#include <limits>

#include "caffe/layer.h"
#include "caffe/limits.h"

namespace netc::caffe {
namespace {

std::vector<float> aspect_ratios(const pb::PriorBoxParameter& p) {
  std::vector<float> ratios;
  for (const float ratio : p.aspect_ratio()) {
    require(ratio > 0, "an aspect ratio is {}; make it positive", ratio);
    const auto is_same = [&](float other) { return std::abs(ratio - other) < 1e-6F; };
    if (is_same(1) || std::ranges::any_of(ratios, is_same)) continue;
    ratios.push_back(ratio);
    if (p.flip()) ratios.push_back(1 / ratio);
  }
  return ratios;
}

Values prior_box(Layer& layer) {
  const pb::PriorBoxParameter& p = layer.definition().prior_box_param();
  require(!p.min_size().empty() && (p.max_size().empty() || p.max_size_size() == p.min_size_size()),
          "its sizes do not pair up; give min_size, and either no max_size or one for each");
  require(Index{p.min_size_size()} * (1 + p.aspect_ratio_size()) <= kMaxBoxesPerCell,
          "it is past the limit of {} boxes a cell; use fewer", kMaxBoxesPerCell);
  op::PriorBox op{.offset = p.offset(), .clip = p.clip()};
  const auto add_box = [&](float side, float ratio) {
    op.widths.push_back(side * std::sqrt(ratio));
    op.heights.push_back(side / std::sqrt(ratio));
  };
  const std::vector<float> ratios = aspect_ratios(p);
  for (int i = 0; i < p.min_size_size(); ++i) {
    require(p.min_size(i) > 0 && (p.max_size().empty() || p.max_size(i) > p.min_size(i)),
            "its sizes are out of order; make min_size positive, and max_size larger");
    const float side = std::trunc(p.min_size(i));  // SSD keeps both sizes in integers.
    add_box(side, 1);
    if (!p.max_size().empty()) add_box(std::sqrt(side * std::trunc(p.max_size(i))), 1);
    for (const float ratio : ratios) add_box(side, ratio);
  }
  op.variances.assign(p.variance().begin(), p.variance().end());
  if (p.variance_size() <= 1) op.variances.assign(4, p.variance().empty() ? 0.1F : p.variance(0));
  if (p.has_img_size()) op.image_size = {p.img_size(), p.img_size()};
  if (p.has_img_h() || p.has_img_w()) op.image_size = {p.img_h(), p.img_w()};
  if (p.has_step()) op.steps = {p.step(), p.step()};
  if (p.has_step_h() || p.has_step_w()) op.steps = {p.step_h(), p.step_w()};
  require(std::ranges::all_of(op.steps, [](float step) { return step > 0; }),
          "a step is not positive; set step, or both step_h and step_w");
  return {layer.node(op, layer.bottoms())};
}

Values detection_output(Layer& layer) {
  const pb::DetectionOutputParameter& p = layer.definition().detection_output_param();
  const op::DetectionOutput op{
      .classes = p.num_classes(),
      .background = p.background_label_id(),
      .share_location = p.share_location(),
      .coding = p.code_type() == pb::DetectionOutputParameter::CORNER        ? op::BoxCoding::kCorner
                : p.code_type() == pb::DetectionOutputParameter::CENTER_SIZE ? op::BoxCoding::kCenterSize
                                                                             : op::BoxCoding::kCornerSize,
      .variance_in_target = p.variance_encoded_in_target(),
      .score_threshold = p.has_confidence_threshold() ? p.confidence_threshold() : std::numeric_limits<float>::lowest(),
      .overlap_threshold = p.nms_param().nms_threshold(),
      .eta = p.nms_param().eta(),
      .top_k = p.nms_param().has_top_k() ? std::max(p.nms_param().top_k(), -1) : -1,
      .keep_top_k = std::max(p.keep_top_k(), -1),
      .clip = p.clip()};
  // In SSD a fourth bottom is only the image to draw on, but other forks refine the boxes with it.
  require(layer.bottom_count() == 3 || (layer.bottom_count() == 4 && layer.rank(layer.bottom(3)) == 4),
          "its fourth bottom is no image, so it is from a fork that netc lacks; end the net before it with {}",
          Option::kOutputs);
  return {layer.node(op, {layer.bottom(0), layer.bottom(1), layer.bottom(2)})};
}

void add_anchor(op::YoloOutput& op, const google::protobuf::RepeatedField<float>& sizes, Index anchor, float cell) {
  require(2 * anchor + 1 < sizes.size(), "it has no size for box {}; give a width and a height in biases", anchor);
  op.widths.push_back(sizes[static_cast<int>(2 * anchor)] / cell);
  op.heights.push_back(sizes[static_cast<int>(2 * anchor + 1)] / cell);
}

Values yolo_output(Layer& layer) {
  const pb::YoloDetectionOutputParameter& p = layer.definition().yolo_detection_output_param();
  op::YoloOutput op{.classes = p.num_classes(),
                    .boxes = {p.num_box()},
                    .softmax = true,
                    .least_score = p.confidence_threshold(),
                    .least_overlap = p.nms_threshold()};
  for (Index box = 0; box < p.num_box(); ++box) add_anchor(op, p.biases(), box, 1);
  return {layer.node(op, {layer.bottom()})};
}

Values yolov3_output(Layer& layer) {
  const pb::Yolov3DetectionOutputParameter& p = layer.definition().yolov3_detection_output_param();
  const Index maps = layer.bottom_count();
  const Index masks_per_map = p.mask_size() / maps;
  require(p.mask_group_num() == maps && p.anchors_scale_size() >= maps && masks_per_map >= p.num_box(),
          "its parameters do not suit {} bottoms; set mask_group_num, and give each an anchors_scale and num_box masks",
          maps);
  // Unlike the older layer, this one wants a score above the threshold.
  op::YoloOutput op{.classes = p.num_classes(),
                    .boxes = Shape(maps, p.num_box()),
                    .least_score = std::nextafter(p.confidence_threshold(), 2.0F),
                    .least_overlap = p.nms_threshold()};
  for (int map = 0; map < maps; ++map) {
    for (Index box = 0; box < p.num_box(); ++box) {
      add_anchor(op, p.biases(), p.mask(static_cast<int>(map * masks_per_map + box)),
                 static_cast<float>(p.anchors_scale(map)));
    }
  }
  return {layer.node(op, layer.bottoms())};
}

constexpr std::string_view kPerImage = "NMS runs on each image of a batch.";

constexpr LayerType kDetectionTypes[] = {
    {.name = "DetectionOutput",
     .lower = detection_output,
     .blocks = {"detection_output_param"},
     .bottoms = {3, 5},
     .origin = "SSD",
     .remark = "Saves and draws nothing. With OpenCV's clip."},
    {"PriorBox", prior_box, {"prior_box_param"}, {2}, {1}, false, "SSD"},
    {.name = "YoloDetectionOutput",
     .lower = yolo_output,
     .blocks = {"yolo_detection_output_param"},
     .bottoms = {1, 2},
     .origin = "MobileNet-YOLO",
     .remark = kPerImage},
    {.name = "Yolov3DetectionOutput",
     .lower = yolov3_output,
     .blocks = {"yolov3_detection_output_param"},
     .bottoms = {1, kAny},
     .origin = "MobileNet-YOLO",
     .remark = kPerImage},
};

}  // namespace

std::span<const LayerType> detection_layers() { return kDetectionTypes; }

}  // namespace netc::caffe
