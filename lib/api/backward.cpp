#include "netc/backward.h"

#include <algorithm>
#include <set>

#include "api/gradients.h"
#include "api/model_data.h"

namespace netc {
namespace {

// Unfused, and with each blob of `top_diffs` among its outputs.
Graph net_with_tops(const Model& model, const std::vector<std::string>& top_diffs) {
  if (internals(model).is_stored())
    fail(ErrorKind::kModel, "only Caffe's files keep the blobs that gradients need; load the prototxt and caffemodel");
  std::set<std::string_view> blobs;
  for (const InputInfo& input : model.inputs()) blobs.insert(input.name);
  for (const SourceLayer& layer : model.layers()) blobs.insert(layer.outputs.begin(), layer.outputs.end());
  std::vector<std::string> outputs = map_each(model.outputs(), [](const OutputInfo& output) { return output.name; });
  for (const std::string& blob : top_diffs) {
    if (std::ranges::count(outputs, blob) > 0) continue;
    if (!blobs.contains(blob)) {
      fail(ErrorKind::kInput, "{} names '{}', which is no blob of the net; its outputs are {}", Option::kTopDiff, blob,
           list_names(model.outputs()));
    }
    outputs.push_back(blob);
  }
  if (!model.options().fuse && outputs.size() == model.outputs().size()) return internals(model).graph();
  return internals(model).reload(outputs, false).graph();
}

}  // namespace

std::pair<Model, std::size_t> both_passes(const Model& model, const BackwardOptions& options, bool fuse) {
  Graph net = net_with_tops(model, options.top_diffs);
  if (options.top_diffs.empty() && !top_diffs_to_time(net).empty())
    fail(ErrorKind::kUsage, "the net has no loss to start from; give a blob's gradient in {}", Option::kTopDiff);
  if (!options.input_shapes.empty()) {
    if (options.input_shapes.size() != net.inputs.size())
      fail(ErrorKind::kInput, "got {} shapes for the inputs {}", options.input_shapes.size(), list_names(net.inputs));
    resize_inputs(net, options.input_shapes);
  }
  const std::size_t outputs = net.outputs.size();
  Graph graph = gradient_graph(std::move(net), {.top_diffs = options.top_diffs, .fuse = fuse});
  return {share(ModelData::from_graph(std::move(graph), {.fuse = false})), outputs};
}

BackwardSession::BackwardSession(const Model& model, const BackwardOptions& backward, const SessionOptions& options)
    : BackwardSession(both_passes(model, backward, model.options().fuse), options) {}

BackwardSession::BackwardSession(const std::pair<Model, std::size_t>& passes, const SessionOptions& options)
    : session_(passes.first, options), forward_outputs_(passes.second) {}

Gradients BackwardSession::run(std::vector<Tensor> inputs, const std::vector<Tensor>& top_diffs) const {
  inputs.insert(inputs.end(), top_diffs.begin(), top_diffs.end());
  const Model& model = session_.model();
  // The backward pass has the sizes built in, so others could give wrong gradients without any error.
  for (std::size_t i = 0; i < std::min(inputs.size(), model.inputs().size()); ++i) {
    const InputInfo& port = model.inputs()[i];
    if (!port.needed || !inputs[i].has_values() || inputs[i].shape() == port.shape) continue;
    fail(ErrorKind::kInput, "'{}' is {}, but the backward pass is made for {}; give it in that shape", port.name,
         to_string(inputs[i].shape()), to_string(port.shape));
  }
  const std::vector<Tensor> results = session_.run(inputs);
  Gradients gradients;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string& name = model.outputs()[i].name;
    if (i < forward_outputs_) {
      gradients.outputs.emplace(name, results[i]);
    } else if (const std::string of = name.substr(kDiffPrefix.size());
               !gradients.diffs.emplace(of, results[i]).second) {
      fail(ErrorKind::kModel, "two gradients would be named '{}'; give each layer a name of its own", of);
    }
  }
  return gradients;
}

}  // namespace netc
