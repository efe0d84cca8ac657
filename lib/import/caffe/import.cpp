#include "caffe/import.h"

#include "caffe/draft.h"
#include "graph/uses.h"
#include "importer/boxes.h"

namespace netc::caffe {
namespace {

void load_weights(Draft& draft, bool allow_random, std::vector<Diagnostic>& notes) {
  std::vector<std::string_view> filled;
  for (const LayerId layer : draft.needed) {
    if (within(draft.locate(layer), [&] { return draft.weights.match(layer, allow_random); })) {
      filled.push_back(draft.graph.layers[layer].name);
    }
  }
  within({draft.net.file}, [&] { draft.weights.require_memory(draft.needed); });
  for (const LayerId layer : draft.needed) within(draft.locate(layer), [&] { draft.weights.load(layer); });
  if (!filled.empty()) notes.emplace_back(filled_note(filled, allow_random));
}

// Layers that warn for one cause, such as each Dropout, get one note.
void add_notes(const std::vector<Error>& warnings, std::vector<Diagnostic>& notes) {
  std::map<std::string_view, Index> counts;
  for (const Error& warning : warnings) ++counts[warning.cause()];
  for (const Error& warning : warnings) {
    const Index count = std::exchange(counts[warning.cause()], 0);
    if (count == 0) continue;
    Diagnostic& note = notes.emplace_back(warning.diagnostic());
    Text& end = note.remedy.empty() ? note.cause : note.remedy;
    if (count > 1) end.parts.push_back({fmt::format(" (and {} more layers)", count - 1)});
  }
}

}  // namespace

Import CaffeImporter::load(const ModelFiles& files, const ModelOptions& options, WeightsMode weights) const {
  within({files.main()}, [&] { refuse_box_options(options); });
  std::optional<Caffemodel> model;
  if (files.net.empty()) model.emplace(files.weights, files.held);
  const Net net = read_net(files, model, options);
  // Second, so that if the two files are swapped the message is about the first.
  if (!model && !files.weights.empty()) model.emplace(files.weights, files.held);

  const bool wants_values = weights == WeightsMode::kValues;
  Draft draft(net, model, options, wants_values);
  Import result;
  const bool shows_fork = !wants_values && !options.proto.empty() && !draft.tasks.empty();
  if (!draft.errors.empty() && !shows_fork) throw Error(draft.errors.front());
  add_notes(draft.errors, result.notes);
  if (wants_values) {
    // In the order that folding would give them, which spares a copy of the largest blobs.
    if (options.fuse) draft.weights.transpose_on_load();
    load_weights(draft, options.random_weights || format.is_benchmark, result.notes);
    add_notes(draft.warnings, result.notes);
  }
  remove_unused(draft.graph);
  result.graph = std::move(draft.graph);
  return result;
}

Survey CaffeImporter::survey(const ModelFiles& files, const ModelOptions& options) const {
  std::optional<Caffemodel> model;
  if (!files.weights.empty()) model.emplace(files.weights, files.held);
  const Net net = read_net(files, model, options);
  Draft draft(net, model, options, false);
  std::vector<InputInfo> inputs;
  for (std::size_t task = net.layers.size(); task < draft.tasks.size(); ++task) {
    const Port& port = draft.graph.inputs[inputs.size()];
    inputs.push_back({port.name, draft.graph.shape(port.value), draft.tasks[task].is_needed});
  }
  return {std::move(inputs), std::move(draft.graph.layers)};
}

LayerBlobs CaffeImporter::blobs(const ModelFiles& files, const ModelOptions& options) const {
  std::optional<Caffemodel> model;
  if (!files.weights.empty()) model.emplace(files.weights, files.held);
  const Net net = read_net(files, model, options);
  const WeightSources sources(net, model ? &*model : nullptr, options);
  LayerBlobs all;
  for (LayerId id = 0; id < std::ssize(net.layers); ++id) {
    std::vector<Tensor> own = within(net.locate(net.layers[id]), [&] { return sources.read_all(id); });
    if (!own.empty()) all.emplace(net.layers[id].definition.name(), std::move(own));
  }
  return all;
}

}  // namespace netc::caffe
