#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/backend.h"

namespace netc {

// A run of a net, to be checked.
struct ObservedRun {
  std::shared_ptr<Backend> backend;
  std::span<const Tensor> inputs;
  std::span<const Tensor> outputs;
};

struct Agreement {
  Index blobs = 0;  // How many were compared.
  double largest_error = 0;
  std::string layer;               // Where that was. Empty if there was none at all.
  std::vector<std::string> notes;  // Sentences for the user.
};

// Compares the run with the reference on `plain`, of which the back end ran the fused form if `fused` says so.
// Its outputs are compared as they came. A second run on the back end gives every value that fusing leaves.
// Throws, naming the first layer, if an error exceeds the tolerance (see Difference).
Agreement verify_run(Graph plain, bool fused, const ObservedRun& run, double tolerance);

// Runs the graph again with all that its layers give in sight. Throws, naming the input or the first layer, if there is
// a NaN or an infinity there or in the run's outputs. Returns how many blobs it saw.
Index check_finite(const Graph& graph, const ObservedRun& run);

}  // namespace netc
