#include "jobs/backward_pass.h"

#include <algorithm>
#include <set>

#include "api/gradients.h"
#include "api/model_data.h"

namespace netc {
namespace {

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

BackwardPass::BackwardPass(const Model& net, std::span<const NamedFile> top_diffs) : net_(net) {
  std::vector<std::string> outputs = names_of(net.outputs());
  for (const auto& [blob, file] : top_diffs) {
    blobs_.push_back(blob);
    paths_.emplace_back(file);
    if (std::ranges::count(outputs, blob) == 0) outputs.push_back(blob);
  }
  if (outputs.size() > net.outputs().size()) net_ = share(internals(net).reload(outputs, false));
}

Model BackwardPass::model_for(std::vector<Tensor>& inputs, AxisOrder order, bool fuse) const {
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

Paths BackwardPass::add_files(FileSet& files, const std::filesystem::path& folder,
                              const std::vector<OutputInfo>& outputs, std::span<const Tensor> tensors,
                              const Paths& sources) const {
  std::vector<OutputInfo> gradients(outputs.begin() + std::ssize(net_.outputs()), outputs.end());
  std::set<std::string> names;
  for (OutputInfo& gradient : gradients) {
    gradient.name.erase(0, kDiffPrefix.size());
    if (!names.insert(gradient.name).second) {
      fail(ErrorKind::kModel, "two gradients would be written as '{}'; give each layer a name of its own",
           gradient.name);
    }
  }
  const Paths diffs = add_output_files(files, folder / kDiffPrefix, gradients, tensors.subspan(net_outputs()), sources);
  Paths paths = add_output_files(files, folder, net_.outputs(), tensors, sources);
  paths.insert(paths.end(), diffs.begin(), diffs.end());
  return paths;
}

}  // namespace netc
