#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "netc/model_files.h"
#include "netc/model_options.h"
#include "runtime/device_options.h"

namespace netc::app {

struct Arguments {
  Paths files;                            // The model's, if it is named, then the inputs.
  std::vector<std::string> named_inputs;  // Each NAME=FILE.
  ModelOptions options;
  std::string device = "cpu";
  std::string precision = "fp32";
  DeviceOptions device_options;  // Apart from those two.
  std::optional<int> warmup;
  std::optional<int> repeat;
  bool profile = false;
  std::filesystem::path output_dir;
  bool json = false;

  bool wants_timing() const { return warmup || repeat || profile; }
};

// Loads the model, runs it and prints the result.
void run(const Arguments& arguments);

}  // namespace netc::app
