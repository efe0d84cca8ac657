#include "top_diffs.h"

#include <algorithm>
#include <set>

#include "netc/gradients.h"
#include "netc/model_data.h"

namespace netc::app {
namespace {

// Both a blob's name and a path may hold '=', so the sign that counts is the last that ends a blob's name.
std::string assigned_blob(const Model& net, const std::string& assignment) {
  std::string blob;
  const auto consider = [&](const std::string& name) {
    if (name.size() > blob.size() && assignment.starts_with(name + '=')) blob = name;
  };
  for (const OutputInfo& output : net.outputs()) consider(output.name);
  for (const SourceLayer& layer : net.layers()) std::ranges::for_each(layer.outputs, consider);
  const std::size_t sign = blob.empty() ? assignment.find('=') : blob.size();
  if (sign == std::string::npos || sign + 1 == assignment.size())
    fail(ErrorKind::kUsage, "--top-diff takes BLOB=FILE.npy, but got '{}'", assignment);
  if (blob.empty()) {
    fail(ErrorKind::kInput, "--top-diff names '{}', which is no blob of the net; its outputs are {}",
         assignment.substr(0, sign), list_names(net.outputs()));
  }
  return blob;
}

Tensor read_top_diff(const std::filesystem::path& path, const InputInfo& blob, AxisOrder order) {
  const Tensor diff = read_input(path, blob, order);
  const auto without_ones = [](Shape shape) {
    std::erase(shape, 1);
    return shape;
  };
  if (without_ones(diff.shape()) == without_ones(blob.shape)) return diff.reshaped(blob.shape);
  throw Error(ErrorKind::kInput,
              fmt::format("it is {}, and the blob '{}' is {}; give a gradient of the blob's shape",
                          to_string(diff.shape()), blob.name, to_string(blob.shape)),
              {path});
}

}  // namespace

TopDiffs::TopDiffs(const Model& net, std::span<const std::string> assignments) : net_(net) {
  std::vector<std::string> outputs;
  for (const OutputInfo& output : net.outputs()) outputs.push_back(output.name);
  for (const std::string& assignment : assignments) {
    const std::string& blob = blobs_.emplace_back(assigned_blob(net, assignment));
    paths_.emplace_back(assignment.substr(blob.size() + 1));
    if (std::ranges::count(outputs, blob) == 0) outputs.push_back(blob);
  }
  if (outputs.size() > net.outputs().size()) net_ = share(internals(net).reload(outputs, false));
}

Model TopDiffs::with_backward_pass(std::vector<Tensor>& inputs, AxisOrder order, bool fuse) const {
  Graph graph = internals(net_).graph();
  within({internals(net_).files().main()}, [&] {
    resize_inputs(graph, shapes_of(inputs));
    graph = gradient_graph(std::move(graph), {.top_diffs = blobs_, .fuse = fuse});
  });
  const std::size_t first = inputs.size();
  for (std::size_t i = 0; i < blobs_.size(); ++i)
    inputs.push_back(read_top_diff(paths_[i], {blobs_[i], graph.shape(graph.inputs[first + i].value)}, order));
  return share(ModelData::from_graph(std::move(graph), {.fuse = false}));
}

Paths TopDiffs::write(const std::filesystem::path& folder, const std::vector<OutputInfo>& outputs,
                      std::span<const Tensor> tensors, const Paths& sources) const {
  std::vector<OutputInfo> gradients(outputs.begin() + std::ssize(net_.outputs()), outputs.end());
  std::set<std::string> names;
  for (OutputInfo& gradient : gradients) {
    gradient.name.erase(0, kDiffPrefix.size());
    if (!names.insert(gradient.name).second) {
      fail(ErrorKind::kModel, "two gradients would be written as '{}'; give each layer a name of its own",
           gradient.name);
    }
  }
  const Paths diffs = write_outputs(folder / kDiffPrefix, gradients, tensors.subspan(net_outputs()), sources);
  Paths paths = write_outputs(folder, net_.outputs(), tensors, sources);
  paths.insert(paths.end(), diffs.begin(), diffs.end());
  return paths;
}

}  // namespace netc::app
