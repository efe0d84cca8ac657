#pragma once

#include <array>
#include <vector>

#include "base/shape.h"
#include "graph/fields.h"

// The operators that make, select and read boxes. They are described as in operators.h.
namespace netc::op {

// A feature map and the image, for their sizes alone. Gives 1 x 2 x (4 * boxes): corners, then variances.
struct PriorBox {
  static constexpr std::string_view kName = "PriorBox";
  std::vector<float> widths;  // In pixels, of the boxes of one cell.
  std::vector<float> heights;
  std::vector<float> variances;  // Four.
  Shape image_size;              // Height and width, or empty for the image's.
  std::vector<float> steps;      // Height and width, or empty for the image's size over the map's.
  float offset = 0.5F;
  bool clip = false;

  static constexpr auto fields() {
    return std::tuple{field("widths", &PriorBox::widths),
                      field("heights", &PriorBox::heights),
                      field("variances", &PriorBox::variances),
                      field("image_size", &PriorBox::image_size),
                      field("steps", &PriorBox::steps),
                      field("offset", &PriorBox::offset),
                      field("clip", &PriorBox::clip)};
  }
};

enum class BoxCoding { kCorner, kCenterSize, kCornerSize };
constexpr auto names(BoxCoding) { return std::to_array<std::string_view>({"corner", "center_size", "corner_size"}); }

// Box offsets, scores, priors. Gives 1 x 1 x rows x 7, where the number of rows depends on the values.
struct DetectionOutput {
  static constexpr std::string_view kName = "DetectionOutput";
  Index classes = 0;
  Index background = 0;  // -1 for none.
  bool share_location = true;
  BoxCoding coding = BoxCoding::kCorner;
  bool variance_in_target = false;
  float score_threshold = 0;
  float overlap_threshold = 0.3F;
  float eta = 1;
  Index top_k = -1;  // For each class, before suppression; -1 for all.
  Index keep_top_k = -1;
  bool clip = false;  // Holds the corners between 0 and 1, before suppression.

  static constexpr auto fields() {
    using Self = DetectionOutput;
    return std::tuple{field("classes", &Self::classes),
                      field("background", &Self::background),
                      field("share_location", &Self::share_location),
                      field("coding", &Self::coding),
                      field("variance_in_target", &Self::variance_in_target),
                      field("score_threshold", &Self::score_threshold),
                      field("overlap_threshold", &Self::overlap_threshold),
                      field("eta", &Self::eta),
                      field("top_k", &Self::top_k),
                      field("keep_top_k", &Self::keep_top_k),
                      field("clip", &Self::clip)};
  }
};

// One map for each entry of `boxes`, N x (boxes * (5 + classes)) x H x W. Gives rows as DetectionOutput does, but by
// falling score, with labels from 1, and with boxes of any class suppressing each other.
struct YoloOutput {
  static constexpr std::string_view kName = "YoloOutput";
  Index classes = 0;
  Shape boxes;                // For each map, in a cell.
  std::vector<float> widths;  // In cells, of each map's boxes in turn.
  std::vector<float> heights;
  bool softmax = false;  // Over the classes, where otherwise each has a sigmoid.
  float least_score = 0;
  float least_overlap = 0.45F;  // That suppresses.

  static constexpr auto fields() {
    using Self = YoloOutput;
    return std::tuple{field("classes", &Self::classes),
                      field("boxes", &Self::boxes),
                      field("widths", &Self::widths),
                      field("heights", &Self::heights),
                      field("softmax", &Self::softmax),
                      field("least_score", &Self::least_score),
                      field("least_overlap", &Self::least_overlap)};
  }
};

// What is known of each of P boxes, after its centre and its size.
enum class BoxFields {
  kScores,         // N x (4 + classes + any others) x P.
  kProbabilities,  // N x P x (5 + classes + any others): its objectness, and the factors that give its scores from
                   // that.
  kProducts,       // The same with the scores themselves, which are at most the objectness.
};
constexpr auto names(BoxFields) { return std::to_array<std::string_view>({"scores", "probabilities", "products"}); }

// Decoded boxes, [the image, for its size alone, if they are in its pixels]. Each box stands for its best class, and
// suppresses only those of that class. Gives rows as DetectionOutput does, but by falling score.
struct SelectBoxes {
  static constexpr std::string_view kName = "SelectBoxes";
  BoxFields layout = BoxFields::kScores;
  Index classes = 0;
  float overlap_threshold = 0.45F;
  float score_threshold = 0.005F;
  Index keep_top_k = 1000;

  Index box_axis() const { return layout == BoxFields::kScores ? 2 : 1; }
  Index first_class() const { return layout == BoxFields::kScores ? 4 : 5; }

  static constexpr auto fields() {
    using Self = SelectBoxes;
    return std::tuple{field("layout", &Self::layout), field("classes", &Self::classes),
                      field("overlap_threshold", &Self::overlap_threshold),
                      field("score_threshold", &Self::score_threshold), field("keep_top_k", &Self::keep_top_k)};
  }
};

// Scores (1 x 2A x H x W), offsets (1 x 4A x H x W), and the image's height, width and scale, or its two scales.
// Gives regions (rows x 5) and their scores (rows), where the number of rows depends on the values.
struct Proposal {
  static constexpr std::string_view kName = "Proposal";
  std::vector<float> anchors;  // The corners of the A boxes of the first cell.
  float stride = 16;
  float least_side = 16;
  bool native = false;  // Reads two scales if there are two, and scores a small box 0 where otherwise it is dropped.
  Index top_k = 6000;   // Before suppression.
  Index keep_top_k = 300;
  float overlap_threshold = 0.7F;

  static constexpr auto fields() {
    using Self = Proposal;
    return std::tuple{field("anchors", &Self::anchors),
                      field("stride", &Self::stride),
                      field("least_side", &Self::least_side),
                      field("native", &Self::native),
                      field("top_k", &Self::top_k),
                      field("keep_top_k", &Self::keep_top_k),
                      field("overlap_threshold", &Self::overlap_threshold)};
  }
};

// x (N x C x H x W), regions (rows x 5: item and corners). Gives rows x channels x bins: each bin's maximum or, if
// position-sensitive, its mean in a channel of its own.
struct RoiPool {
  static constexpr std::string_view kName = "RoiPool";
  Shape bins;  // Height and width.
  float scale = 1;
  bool position_sensitive = false;

  static constexpr auto fields() {
    return std::tuple{field("bins", &RoiPool::bins), field("scale", &RoiPool::scale),
                      field("position_sensitive", &RoiPool::position_sensitive)};
  }
};

}  // namespace netc::op
