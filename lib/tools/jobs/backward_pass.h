#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/tensor_files.h"
#include "netc/model.h"

namespace netc::app {

// The gradients that --top-diff gives for some blobs, and so the backward pass from them.
class TopDiffs {
 public:
  // Each assignment is BLOB=FILE. The net is unfused.
  TopDiffs(const Model& net, std::span<const std::string> assignments);

  const Paths& paths() const { return paths_; }

  // A model that runs the net forward and backward on these inputs, to which it adds the files' values.
  Model with_backward_pass(std::vector<Tensor>& inputs, AxisOrder order, bool fuse) const;

  // Its outputs start with so many of the net's own. The rest are gradients.
  std::size_t net_outputs() const { return net_.outputs().size(); }

  // As add_output_files, but with the gradients in the subfolder diff.
  Paths add_files(FileSet& files, const std::filesystem::path& folder, const std::vector<OutputInfo>& outputs,
                  std::span<const Tensor> tensors, const Paths& sources) const;

 private:
  Model net_;  // With the blobs among its outputs.
  std::vector<std::string> blobs_;
  Paths paths_;
};

}  // namespace netc::app
