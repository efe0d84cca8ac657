#include "base/option_names.h"

#include <fmt/core.h>

#include <array>

namespace netc {
namespace {

// In the order of Option.
constexpr auto kOptionNames = std::to_array<OptionNames>({
    {Option::kOutputs, "--output-blob", "ModelOptions::outputs", "outputs", "the argument 'outputs'"},
    {Option::kInputShape, "--input-shape", "ModelOptions::input_shapes", "input_shapes"},
    {Option::kNoFuse, "--no-fuse", "ModelOptions::fuse = false", "fuse=False"},
    {Option::kRandomWeights, "--random-weights", "ModelOptions::random_weights", "random_weights=True"},
    {Option::kPhase, "--phase", "ModelOptions::phase", "phase"},
    {Option::kLevel, "--level", "ModelOptions::level", "level"},
    {Option::kStage, "--stage", "ModelOptions::stages", "stages"},
    {Option::kLayerAlias, "--layer-alias", "ModelOptions::layer_aliases", "layer_aliases"},
    {Option::kProto, "--proto", "ModelOptions::proto"},
    {Option::kSetWeights, "--set-weights", "ModelOptions::blobs or set_weights", "blobs"},
    {Option::kCrop, "--crop", "ModelOptions::crop", "crop"},
    {Option::kMean, "--mean", "PictureOptions::mean or mean_file", "mean"},
    {Option::kScale, "--scale", "PictureOptions::scale", "scale"},
    {Option::kColor, "--color", "PictureOptions::color", "color"},
    {Option::kDevice, "--device", "SessionOptions::device", "device", "the device"},
    {Option::kPrecision, "--precision", "SessionOptions::precision", "precision", "the precision"},
    {Option::kDynamic, "--dynamic", "OnnxOptions::dynamic", "dynamic=True"},
    {Option::kRawDetections, "--raw-detections", "OnnxOptions::raw_detections", "raw_detections=True"},
    {Option::kTopDiff, "--top-diff", "top_diffs", "top_diffs"},
    {Option::kLowRank, "--low-rank", "OptimizeOptions::low_rank", "low_rank"},
    {Option::kPrune, "--prune", "OptimizeOptions::prune", "prune"},
    {Option::kFp16Weights, "--weights=fp16", "OptimizeOptions::fp16_weights", "fp16_weights=True"},
    {Option::kSample, "--sample", "OptimizeOptions::samples", "samples"},
    {Option::kResume, "--resume", "", "resume=True"},
    {Option::kOverwrite, "--overwrite", "", "overwrite=True"},
    {Option::kRoot, "--root", "", "root"},
    {Option::kVideo, "--video"},
    {Option::kBoxes, "--boxes", "ModelOptions::boxes", "boxes"},
    {Option::kOverlap, "--overlap", "ModelOptions::overlap", "overlap"},
});

}  // namespace

const OptionNames& option_names(Option option) { return kOptionNames.at(static_cast<std::size_t>(option)); }

std::string as_flag(const OptionUse& use) {
  const std::string_view flag = option_names(use.option).flag;
  if (!use.key.empty()) return fmt::format("{} {}={}", flag, use.key, use.value);
  return use.value.empty() ? std::string(flag) : fmt::format("{}={}", flag, use.value);
}

std::string as_foreign_flag(const OptionUse& use) { return "the command line's " + as_flag(use); }

std::string as_member(const OptionUse& use) {
  const std::string_view member = option_names(use.option).cpp;
  if (member.empty()) return as_foreign_flag(use);
  if (!use.key.empty()) return fmt::format(R"({}["{}"] = {})", member, use.key, use.value);
  return use.value.empty() ? std::string(member) : fmt::format("{} = {}", member, use.value);
}

}  // namespace netc
