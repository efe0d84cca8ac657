#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "netc/session.h"

namespace netc {

struct BackwardOptions {
  // The blobs whose gradients each run is given. A loss that is not among them starts from its loss_weight.
  std::vector<std::string> top_diffs;
  std::vector<Shape> input_shapes;  // One for each input. Empty for the model's own.
};

struct Gradients {
  std::map<std::string, Tensor> outputs;  // The model's, and each blob of top_diffs.
  // Of each needed input under its name, and of each blob of weights as "<layer>.<index>", in Caffe's shape and order.
  std::map<std::string, Tensor> diffs;
};

// Runs a model forward and then backward, at one size of its inputs. It updates no weights.
// Any number of threads may use one at once.
class NETC_API BackwardSession {
 public:
  // The model must come from Caffe's files. Throws, and names the layer, if one on the way back has no gradient.
  explicit BackwardSession(const Model& model, const BackwardOptions& backward = {},
                           const SessionOptions& options = {});

  // Takes the inputs as Session::run does, and for each of top_diffs a tensor in that blob's shape.
  Gradients run(std::vector<Tensor> inputs, const std::vector<Tensor>& top_diffs = {}) const;

 private:
  BackwardSession(const std::pair<Model, std::size_t>& passes, const SessionOptions& options);

  Session session_;
  std::size_t forward_outputs_;
};

}  // namespace netc
