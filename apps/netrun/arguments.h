#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "api/summary.h"
#include "benchmark/benchmark.h"
#include "common/command_line.h"
#include "image/raw_video.h"
#include "netc/netc.h"
#include "verify/verifier.h"

namespace netc::app {

// Headings of --help, besides those that both programs have.
inline constexpr const char* kDeviceGroup = "Device";
inline constexpr const char* kTimingGroup = "Timing and profiling";
inline constexpr const char* kFolderGroup = "Folders and lists of images";
inline constexpr const char* kVideoGroup = "Video";
inline constexpr const char* kVerifyGroup = "Verification";
inline constexpr const char* kBenchmarkGroup = "Layer benchmarks";
inline constexpr const char* kGradientGroup = "Gradients";

struct Arguments {
  Paths files;                            // The model's, if it is named, then the inputs.
  std::vector<std::string> named_inputs;  // Each NAME=FILE.
  std::vector<std::string> top_diffs;     // Each BLOB=FILE.
  ModelOptions options;
  SessionOptions device_options;
  std::optional<int> warmup;
  std::optional<int> repeat;
  bool profile = false;
  std::filesystem::path output_dir;
  bool json = false;
  bool lists_devices = false;
  bool compare = false;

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

  VerifyOptions checks;

  bool wants_benchmark() const { return standalone || backward; }
  bool wants_timing() const { return warmup || repeat || profile || wants_benchmark(); }
  bool runs_without_input() const { return wants_timing() || checks.any(); }
};

void add_options(CLI::App& program, Arguments& arguments);

}  // namespace netc::app
