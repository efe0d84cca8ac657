#include "api/gradients.h"

#include <map>
#include <set>

#include "gradient/differentiate.h"
#include "gradient/rewrites.h"
#include "graph/layer_details.h"
#include "graph/ports.h"
#include "graph/uses.h"
#include "passes/fuse.h"

namespace netc {
namespace {

std::string diff_name(std::string_view of) { return fmt::format("{}{}", kDiffPrefix, of); }

struct Loss {
  std::string blob;  // Empty if it is no output.
  ValueId value = 0;
  float weight = 0;
};

std::vector<Loss> find_losses(const Graph& net) {
  std::map<std::string_view, ValueId> outputs;
  for (const Port& output : net.outputs) outputs.emplace(output.name, output.value);
  std::map<LayerId, ValueId> results;
  for (const Node& node : net.nodes) {
    if (!node.layers.empty()) results[node.layers.front()] = node.outputs[0];
  }
  std::vector<Loss> losses;
  for (LayerId id = std::ssize(net.layers) - 1; id >= 0; --id) {  // An output is what the last layer left of its blob.
    const SourceLayer& layer = net.layers[id];
    const std::vector<float>& weights = details_of(layer).loss_weights;
    for (std::size_t top = 0; top < layer.outputs.size(); ++top) {
      const auto output = outputs.extract(layer.outputs[top]);
      const float weight = top < weights.size() ? weights[top] : 0;
      if (weight == 0) continue;
      if (output) {
        losses.push_back({layer.outputs[top], output.mapped(), weight});
      } else if (layer.outputs.size() == 1 && results.contains(id)) {
        losses.push_back({"", results[id], weight});
      }
    }
  }
  return losses;
}

std::vector<Seed> add_seeds(Graph& net, const std::vector<std::string>& top_diffs) {
  std::vector<Seed> seeds;
  std::set<std::string_view> given;
  for (const std::string& blob : top_diffs) {
    const auto output = std::ranges::find(net.outputs, blob, &Port::name);
    if (output == net.outputs.end()) {
      fail(ErrorKind::kInput, "{} names '{}', but the outputs are {}; make it one with {}", Option::kTopDiff, blob,
           list_names(net.outputs), Option::kOutputs);
    }
    if (!given.insert(blob).second) fail(ErrorKind::kUsage, "{} names '{}' twice", Option::kTopDiff, blob);
    seeds.push_back({output->value, net.add_input(diff_name(blob), net.shape(output->value))});
  }
  for (const Loss& loss : find_losses(net)) {
    if (!given.contains(loss.blob))
      seeds.push_back({loss.value, net.add_constant(Tensor::filled(net.shape(loss.value), loss.weight))});
  }
  return seeds;
}

// A value that gets a gradient, under one of its names.
struct Learner {
  std::string name;
  ValueId value = 0;
  Shape shape;
};

// Layers that share a blob each have the sum of their gradients, as in Caffe, and each in its own shape.
std::vector<Learner> find_learnt_blobs(const Graph& net, const std::vector<Uses>& uses) {
  std::map<std::pair<LayerId, Index>, ValueId> owned;
  for (ValueId id = 0; id < std::ssize(net.values); ++id) {
    if (const std::optional<WeightOrigin>& origin = net.values[id].origin) owned[{origin->layer, origin->index}] = id;
  }
  std::map<std::pair<LayerId, ValueId>, Shape> read_as;
  for (const auto& [blob, value] : owned) {
    for (const Index position : uses[value].readers) {
      const Node& reader = net.nodes[position];
      const ValueId as = std::holds_alternative<op::Reshape>(reader.op) ? reader.outputs[0] : value;
      if (!reader.layers.empty()) read_as.try_emplace({reader.layers.front(), value}, net.shape(as));
    }
  }

  std::map<std::pair<LayerId, Index>, Learner> blobs;
  for (const auto& [blob, value] : owned) blobs[blob] = {"", value, net.shape(value)};
  std::map<std::string, ValueId> shared;
  for (LayerId id = 0; id < std::ssize(net.layers); ++id) {
    const std::vector<std::string>& names = details_of(net.layers[id]).shared_names;
    for (Index i = 0; i < std::ssize(names); ++i) {
      const std::string& name = names[i];
      if (name.empty()) continue;
      if (owned.contains({id, i})) {
        shared.emplace(name, owned[{id, i}]);
      } else if (shared.contains(name) && read_as.contains({id, shared[name]})) {
        blobs[{id, i}] = {"", shared[name], read_as[{id, shared[name]}]};
      }
    }
  }

  std::vector<Learner> learners;
  for (auto& [blob, learner] : blobs) {
    learner.name = fmt::format("{}.{}", net.layers[blob.first].name, blob.second);
    learners.push_back(std::move(learner));
  }
  return learners;
}

std::vector<Learner> find_learners(const Graph& net, bool of_inputs) {
  const std::vector<Uses> uses = find_uses(net);
  std::vector<Learner> learners;
  for (const Port& input : net.inputs) {
    if (of_inputs && (uses[input.value].is_output || !uses[input.value].readers.empty()))
      learners.push_back({input.name, input.value, net.shape(input.value)});
  }
  std::ranges::move(find_learnt_blobs(net, uses), std::back_inserter(learners));
  return learners;
}

}  // namespace

Graph gradient_graph(Graph net, const GradientOptions& options) {
  const std::vector<Learner> learners = find_learners(net, options.of_inputs);
  const std::vector<Seed> seeds = add_seeds(net, options.top_diffs);
  const std::size_t outputs = net.outputs.size();
  for (const Seed& seed : seeds) net.outputs.push_back({"", seed.value});  // So that the rewrites keep them.
  gradient::sample_before_pointwise(net);
  if (options.fuse) gradient::fold_channel_steps(net);
  net.outputs.resize(outputs);

  Values wanted(learners.size());
  std::ranges::transform(learners, wanted.begin(), &Learner::value);
  const Values gradients = differentiate(net, seeds, wanted);
  Builder build(net);
  for (std::size_t i = 0; i < learners.size(); ++i) {
    const ValueId gradient = gradients[i];
    const Shape& shape = learners[i].shape;
    net.outputs.push_back({diff_name(learners[i].name), shape == net.shape(gradient)
                                                            ? gradient
                                                            : build.reshape(gradient, 0, build.rank(gradient), shape)});
  }
  remove_unused(net);
  if (options.fuse) fuse(net);
  return net;
}

std::vector<std::string> top_diffs_to_time(const Graph& net) {
  std::vector<std::string> names;
  if (!find_losses(net).empty()) return names;
  for (const Port& output : net.outputs) names.push_back(output.name);
  return names;
}

}  // namespace netc
