#pragma once

#include <filesystem>

#include "api/model_data.h"
#include "api/tensor_files.h"
#include "netc/netc.h"
#include "netc/optimize.h"

// Each command prints its result, and returns whether all went well.
namespace netc::app {

enum class Format { kNetc, kOnnx, kJson };

struct Arguments {
  Paths model;
  ModelOptions options;
  std::filesystem::path output;
  bool fused = false;
  bool json = false;
  bool across = false;
  std::filesystem::path profile;

  Format format = Format::kNetc;
  OnnxOptions onnx;
  std::filesystem::path test_data;

  OptimizeOptions methods;
  std::vector<std::string> samples;
  AxisOrder layout = AxisOrder::kUnstated;

  std::filesystem::path batch;
  std::filesystem::path output_dir;
  std::filesystem::path report;
  std::filesystem::path junit;
  int jobs = 0;
};

// What a command that writes one model reads, and where it writes by default or as told.
Model load_to_write(const Arguments& arguments);
std::filesystem::path output_path(const Arguments& arguments, const std::string& extension);

bool run_convert(const Arguments& arguments);
bool run_batch(const Arguments& arguments);
bool run_toonnx(const Arguments& arguments);
bool run_optimize(const Arguments& arguments);
bool run_tojson(const Arguments& arguments);
bool run_check(const Arguments& arguments);
bool run_info(const Arguments& arguments);
bool run_draw(const Arguments& arguments);
bool run_layers(const Arguments& arguments);

}  // namespace netc::app
