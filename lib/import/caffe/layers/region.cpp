#include <charconv>
#include <cmath>
#include <map>
#include <sstream>

#include "caffe/layer.h"
#include "caffe/limits.h"

namespace netc::caffe {
namespace {

using Numbers = std::vector<float>;

// Python rounds a half to the even side, and C away from zero.
Numbers anchors(double base, const Numbers& ratios, const Numbers& scales, double (*round)(double)) {
  require(!ratios.empty() && !scales.empty() && std::ssize(ratios) * std::ssize(scales) <= kMaxBoxesPerCell,
          "it has {} ratios and {} scales; give some of each, for at most {} anchors", ratios.size(), scales.size(),
          kMaxBoxesPerCell);
  Numbers corners;
  const double centre = (base - 1) / 2;
  for (const double ratio : ratios) {
    require(ratio > 0, "a ratio is {}; make it positive", ratio);
    const double width = round(std::sqrt(base * base / ratio));
    const double height = round(static_cast<float>(width * ratio));
    for (const double scale : scales) {
      for (const double side : {-1, 1}) {
        corners.push_back(static_cast<float>(centre + side * (width * scale - 1) / 2));
        corners.push_back(static_cast<float>(centre + side * (height * scale - 1) / 2));
      }
    }
  }
  return corners;
}

Values proposal(Layer& layer) {
  const pb::ProposalParameter& p = layer.definition().proposal_param();
  const op::Proposal op{.anchors = anchors(p.base_size(), {p.ratio().begin(), p.ratio().end()},
                                           {p.scale().begin(), p.scale().end()}, std::round),
                        .stride = static_cast<float>(p.feat_stride()),
                        .least_side = static_cast<float>(p.min_size()),
                        .native = true,
                        .top_k = p.pre_nms_topn(),
                        .keep_top_k = p.post_nms_topn(),
                        .overlap_threshold = p.nms_thresh()};
  return layer.outputs(op, layer.bottoms());
}

// In any of YAML's forms for a map of numbers and lists of numbers, each key is followed by its numbers.
std::map<std::string, Numbers> read_settings(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return std::string_view("{}[](),:'\"").find(letter) != std::string::npos; }, ' ');
  std::map<std::string, Numbers> settings;
  std::string key;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (word == "-" || word == "!!python/tuple") continue;
    float number = 0;
    const char* end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), end, number);
    const bool is_number = error == std::errc() && stop == end;
    if (!is_number) key = word;
    require(key == "feat_stride" || key == "scales" || key == "ratios",
            "its param_str has '{}', whose meaning is unknown; keep to feat_stride, scales and ratios", word);
    if (is_number) settings[key].push_back(number);
  }
  return settings;
}

Values python(Layer& layer) {
  const pb::PythonParameter& p = layer.definition().python_param();
  const bool is_known =
      (p.module() == "proposal_layer" || p.module().ends_with(".proposal_layer")) && p.layer() == "ProposalLayer";
  require(is_known, "it runs the Python class {}.{}, which netc cannot do; end the net before it with {}", p.module(),
          p.layer(), Option::kOutputs);
  std::map<std::string, Numbers> settings = read_settings(p.param_str());
  require(settings["feat_stride"].size() == 1, "its param_str has no feat_stride; add one");
  settings.insert({{"ratios", {0.5F, 1, 2}}, {"scales", {8, 16, 32}}});
  const op::Proposal op{.anchors = anchors(16, settings["ratios"], settings["scales"], std::nearbyint),
                        .stride = settings["feat_stride"][0],
                        .top_k = layer.is_training() ? 12000 : 6000,
                        .keep_top_k = layer.is_training() ? 2000 : 300};
  const Values tops = layer.outputs(op, layer.bottoms());
  return {tops[0], layer.reshape(tops[1], 1, 0, {1})};
}

Values roi_pooling(Layer& layer) {
  const pb::ROIPoolingParameter& p = layer.definition().roi_pooling_param();
  return {layer.node(op::RoiPool{{p.pooled_h(), p.pooled_w()}, p.spatial_scale()}, layer.bottoms())};
}

Values psroi_pooling(Layer& layer) {
  const pb::PSROIPoolingParameter& p = layer.definition().psroi_pooling_param();
  require(p.has_spatial_scale(), "it has no spatial_scale; set one");
  const ValueId pooled =
      layer.node(op::RoiPool{{p.group_size(), p.group_size()}, p.spatial_scale(), true}, layer.bottoms());
  require(layer.size(pooled, 1) == p.output_dim(), "its input has channels for {} outputs, not {}; correct output_dim",
          layer.size(pooled, 1), p.output_dim());
  return {pooled};
}

constexpr LayerType kRegionTypes[] = {
    {"Proposal", proposal, {"proposal_param"}, {3}, {1, 2}, false, "PVANet"},
    {"PSROIPooling", psroi_pooling, {"psroi_pooling_param"}, {2}, {1}, false, "R-FCN"},
    {.name = "Python",
     .lower = python,
     .blocks = {"python_param"},
     .bottoms = {0, kAny},
     .tops = {0, kAny},
     .origin = "Faster R-CNN",
     .remark = "Only proposal_layer.ProposalLayer, with the default configuration."},
    {"ROIPooling", roi_pooling, {"roi_pooling_param"}, {2}, {1}, false, "Fast R-CNN"},
};

}  // namespace

std::span<const LayerType> region_layers() { return kRegionTypes; }

}  // namespace netc::caffe
