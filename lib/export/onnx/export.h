#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "api/model_data.h"
#include "base/file_set.h"
#include "convert/batch.h"
#include "onnx/encoding.h"
#include "onnx/free_axes.h"

namespace netc::onnx {

struct DataSet {
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
};

// A graph in ONNX's standard operators, ready to be written.
class Export {
 public:
  // Throws, naming the layer, for what ONNX cannot express.
  Export(Graph graph, const OnnxOptions& options);
  Export(const Export&) = delete;
  Export& operator=(const Export&) = delete;

  const Network& network() const { return network_; }
  // Sentences for the user.
  const std::vector<std::string>& notes() const { return free_.notes; }

  // Seeded inputs and the reference's outputs, at the declared size and at another. The second set is empty if no axis
  // is free.
  std::vector<DataSet> test_data() const;
  // Adds them as test_data_set_N in the folder.
  void add_test_data(FileSet& files, const std::filesystem::path& folder, const std::vector<DataSet>& sets) const;

 private:
  Graph graph_;  // As the file computes it.
  FreeAxes free_;
  Graph mapped_;
  Network network_;
};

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
