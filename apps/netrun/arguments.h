#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "api/layer_times.h"
#include "api/model_files.h"
#include "api/model_options.h"
#include "api/summary.h"
#include "api/tensor_files.h"
#include "image/raw_video.h"
#include "runtime/device_options.h"
#include "verify/proof.h"

namespace netc::app {

struct Arguments {
  Paths files;                            // The model's, if it is named, then the inputs.
  std::vector<std::string> named_inputs;  // Each NAME=FILE.
  std::vector<std::string> top_diffs;     // Each BLOB=FILE.
  ModelOptions options;
  DeviceOptions device_options;
  std::optional<int> warmup;
  std::optional<int> repeat;
  bool profile = false;
  std::filesystem::path output_dir;
  bool json = false;

  AxisOrder layout{};
  SummaryOptions summary;  // Apart from the labels, which the model has.
  std::filesystem::path draw;
  LayerOrder sort{};
  std::filesystem::path trace;
  std::filesystem::path profile_csv;

  bool standalone = false;
  bool backward = false;
  std::vector<std::string> layers;
  std::filesystem::path roofline;

  std::filesystem::path results;
  bool resume = false;
  bool overwrite = false;
  std::filesystem::path root;
  Index batch = 0;
  std::optional<Size> video;
  std::optional<PixelFormat> pixel_format;
  std::optional<ColorRange> color_range;

  ProofOptions proof;

  bool wants_benchmark() const { return standalone || backward; }
  bool wants_timing() const { return warmup || repeat || profile || wants_benchmark(); }
  bool runs_without_input() const { return wants_timing() || proof.any(); }
};

// Loads the model, runs it and prints the result. Says whether all went well.
bool run(Arguments arguments);

}  // namespace netc::app
