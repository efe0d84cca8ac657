#include <cmath>

#include "nets.h"

namespace netc::test {
namespace {

TEST_CASE("PriorBox truncates its sizes, and lists the squares before each ratio and its inverse") {
  std::vector<float> expected;
  for (const auto& [width, height] : {std::pair{4.0F, 4.0F}, {6.0F, 6.0F}, {8.0F, 2.0F}, {2.0F, 8.0F}}) {
    expected.insert(expected.end(), {0.5F - width / 20, 0.5F - height / 20, 0.5F + width / 20, 0.5F + height / 20});
  }
  expected.resize(32, 0.1F);
  check_layer("PriorBox", "prior_box_param { min_size: 4.9 max_size: 9.9 aspect_ratio: [1, 4, 0.25] }",
              {ramp({1, 1, 1, 1}), ramp({1, 1, 10, 10})}, {Tensor({1, 2, 16}, expected)});
}

TEST_CASE("DetectionOutput decodes corners by default, and gives a row of -1 when nothing is found") {
  const char* parameters = "detection_output_param { num_classes: 2 confidence_threshold: 0.5 }";
  const Tensor offsets({1, 4}, {1, 1, 2, 2});
  const Tensor priors({1, 2, 4}, {0, 0, 0.5F, 0.5F, 0.1F, 0.1F, 0.1F, 0.1F});
  check_layer("DetectionOutput", parameters, {offsets, Tensor({1, 2}, {0.1F, 0.9F}), priors},
              {Tensor({1, 1, 1, 7}, {0, 1, 0.9F, 0.1F, 0.1F, 0.7F, 0.7F})});
  check_layer("DetectionOutput", parameters, {offsets, Tensor({1, 2}, {0.9F, 0.1F}), priors},
              {Tensor({1, 1, 1, 7}, {0, -1, -1, -1, -1, -1, -1})});
}

TEST_CASE("DetectionOutput with OpenCV's clip cuts the boxes before they suppress each other") {
  const Tensor priors({1, 2, 8}, {-9, 0.5F, 0.5F, 1, 0, 0.5F, 0.5F, 9, 1, 1, 1, 1, 1, 1, 1, 1});
  check_layer("DetectionOutput", "detection_output_param { num_classes: 2 clip: 1 }",
              {Tensor::filled({1, 8}, 0), Tensor({1, 4}, {0, 0.9F, 0, 0.8F}), priors},
              {Tensor({1, 1, 1, 7}, {0, 1, 0.9F, 0, 0.5F, 0.5F, 1})});
}

TEST_CASE("a DetectionOutput that refines its boxes is told to be a fork's") {
  const std::string net = input("x", {1, 4}) + layer("y", "DetectionOutput", {"x", "x", "x", "x", "x"});
  CHECK_THAT(NetFiles{net}.error(), mentions("a fork"));
}

TEST_CASE("YOLO's outputs decode each cell's boxes, which suppress each other whatever their class") {
  const float third = std::log(3.0F);
  // Two boxes in one cell: position, size, objectness and two classes.
  const Tensor map({1, 14, 1, 1},
                   {0, third, 0, std::log(2.0F), third, 0, third, 0, third, 0, std::log(2.0F), 0, third, 0});
  const auto row = [](float score) { return Tensor({1, 1, 1, 7}, {0, 2, score, 0.25F, 0.5F, 0.75F, 1}); };
  check_layer("YoloDetectionOutput",
              "yolo_detection_output_param { num_classes: 2 num_box: 2 biases: [0.5, 0.25, 0.5, 0.25] }", {map},
              {row(0.75F * 0.75F)});
  const std::string v3 =
      "yolov3_detection_output_param { num_classes: 2 num_box: 2 mask_group_num: 1 mask: [1, 1] anchors_scale: 32 "
      "biases: [99, 99, 16, 8] ";
  check_layer("Yolov3DetectionOutput", v3 + "}", {map}, {row(0.75F * 0.75F)});
  check_layer("Yolov3DetectionOutput", v3 + "confidence_threshold: 0.6 }", {map},
              {Tensor({1, 1, 1, 7}, {0, -1, -1, -1, -1, -1, -1})});
}

TEST_CASE("ROIPooling takes each bin's maximum, and 0 outside the map") {
  const Tensor regions({2, 5}, {0, 2, 0, 6, 2, 0, 20, 20, 30, 30});
  check_layer("ROIPooling", "roi_pooling_param { pooled_h: 1 pooled_w: 2 spatial_scale: 0.5 }",
              {ramp({1, 1, 4, 4}), regions}, {Tensor({2, 1, 1, 2}, {6, 7, 0, 0})});
}

TEST_CASE("PSROIPooling averages each bin in a channel of its own") {
  check_layer("PSROIPooling", "psroi_pooling_param { spatial_scale: 1 output_dim: 1 group_size: 2 }",
              {ramp({1, 4, 2, 4}), Tensor({1, 5}, {0, 0, 0, 3, 1})},
              {Tensor({1, 1, 2, 2}, {0.5F, 10.5F, 20.5F, 30.5F})});
}

TEST_CASE("proposals are clipped, and a small one is dropped in Python and scored 0 natively") {
  // Three cells with one anchor of 16 x 16. The last, which scores best, is shrunk to a quarter.
  const Tensor scores({1, 2, 1, 3}, {0, 0, 0, 0.25F, 0.5F, 0.75F});
  const Tensor offsets({1, 4, 1, 3}, {0, 0, 0, 0, 0, 0, 0, 0, std::log(0.25F), 0, 0, 0});
  const std::vector<Tensor> x = {scores, offsets, Tensor({1, 3}, {16, 100, 1})};
  const std::vector<float> large = {0, 16, 0, 32, 15, 0, 0, 0, 16, 15};
  for (const char* settings : {"{'feat_stride': 16, 'scales': [1], 'ratios': [1.0]}",
                               "feat_stride: 16\\nscales: !!python/tuple [1]\\nratios:\\n- 1"}) {
    check_layer("Python",
                fmt::format("python_param {{ module: 'rpn.proposal_layer' layer: 'ProposalLayer' param_str: \"{}\" }}",
                            settings),
                x, {Tensor({2, 5}, large), Tensor({2, 1}, {0.5F, 0.25F})});
  }
  std::vector<float> all = large;
  all.insert(all.end(), {0, 38, 0, 42, 15});
  check_layer("Proposal", "proposal_param { ratio: 1 scale: 1 }", x,
              {Tensor({3, 5}, all), Tensor({3}, {0.5F, 0.25F, 0})});
}

}  // namespace
}  // namespace netc::test
