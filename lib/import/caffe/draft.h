#pragma once

#include "caffe/lowering.h"

namespace netc::caffe {

// A net lowered as far as it goes, with weights that are still only shapes. Importing and checking both start here.
struct Draft {
  // The first three must outlive this.
  Draft(const Net& source, const std::optional<Caffemodel>& model, const ModelOptions& options, bool wants_values);

  Location locate(LayerId layer) const { return net.locate(net.layers[layer]); }

  const Net& net;
  Graph graph;
  WeightSources sources;
  Weights weights{graph, net, sources};
  Surroundings surroundings;
  std::vector<Task> tasks;  // Empty if an error concerns the net as a whole.
  std::vector<LayerId> needed;
  std::vector<Error> errors;  // These two are of the net itself and of its needed layers, in the file's order.
  std::vector<Error> warnings;
};

}  // namespace netc::caffe
