#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/assignment.h"
#include "api/tensor_files.h"
#include "netc/model.h"

namespace netc {

// The backward pass from the gradients that files give for some blobs.
class BackwardPass {
 public:
  // Each file holds the gradient of the blob that it names. The net is unfused.
  BackwardPass(const Model& net, std::span<const NamedFile> top_diffs);

  const Paths& paths() const { return paths_; }

  // A model that runs the net forward and backward on these inputs, to which it adds the files' values.
  Model model_for(std::vector<Tensor>& inputs, AxisOrder order, bool fuse) const;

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

}  // namespace netc
