#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "api/model_data.h"
#include "convert/batch.h"
#include "onnx/export.h"

// A model as ONNX's files, with where it came from and with test data.
namespace netc::onnx {

struct Saved {
  std::vector<Signature> inputs;
  std::vector<Signature> outputs;
  Index nodes = 0;
  std::vector<std::string> notes;
  Paths files;  // The model's, then that of any external weights.
};

// Writes atomically, and never over one of the model's sources. Unless `test_data` is empty, that folder gets the same
// model as model.onnx, and the test data.
Saved save(const Model& model, const std::filesystem::path& path, const OnnxOptions& options = {},
           const std::filesystem::path& test_data = {});

BatchFormat batch_format(const OnnxOptions& options);

}  // namespace netc::onnx
