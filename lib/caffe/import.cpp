#include "caffe/import.h"

#include <algorithm>

#include "caffe/lowering.h"
#include "caffe/read/parameters_json.h"
#include "caffe/unknown_fields.h"
#include "graph/uses.h"

namespace netc::caffe {
namespace {

Net read_net(const Files& files, const std::optional<Caffemodel>& model, const Options& options) {
  for (const auto& [theirs, ours] : options.layer_aliases) {
    if (find_layer_type(ours) == nullptr) {
      fail(ErrorKind::kUsage, "--layer-alias maps '{}' to '{}', which is not supported; see 'netc layers'", theirs,
           ours);
    }
  }
  Net net = files.prototxt.empty() && model ? model->saved_net() : read_prototxt(files.prototxt, options.proto);
  keep_phase(net, options);
  return net;
}

std::vector<SourceLayer> source_layers(const Net& net) {
  std::vector<SourceLayer> layers;
  for (const NetLayer& layer : net.layers) {
    const pb::LayerParameter& definition = layer.definition;
    layers.push_back({definition.name(),
                      definition.type(),
                      layer.line,
                      {definition.bottom().begin(), definition.bottom().end()},
                      {definition.top().begin(), definition.top().end()},
                      layer.fork_parameters.empty() ? parameters_json(definition) : layer.fork_parameters});
  }
  return layers;
}

// A net lowered as far as it goes, with weights that are still only shapes.
struct Draft {
  Draft(const Net& source, const std::optional<Caffemodel>& model, const Options& options, bool wants_values)
      : net(source),
        graph{.name = net.header.name(), .layers = source_layers(net)},
        sources(net, model ? &*model : nullptr, options),
        surroundings{graph, options, weights} {
    for (const UnknownField& field : net.unknown_fields) {
      if (!net.is_binary && could_change_result(field, nullptr)) errors.push_back(unknown_field_error(field, net));
    }
    try {
      tasks = std::move(Lowering(net, surroundings, wants_values).tasks());
    } catch (const Error& error) {
      errors.push_back(error.within({net.file}));
    }
    for (Index i = 0; i < std::ssize(tasks); ++i) {
      if (!tasks[i].is_needed) continue;
      errors.insert(errors.end(), tasks[i].errors.begin(), tasks[i].errors.end());
      warnings.insert(warnings.end(), tasks[i].warnings.begin(), tasks[i].warnings.end());
      if (i < std::ssize(net.layers)) needed.push_back(i);
    }
    std::ranges::stable_sort(errors, {}, [](const Error& error) { return error.location().line; });
  }

  Location locate(LayerId layer) const { return net.locate(net.layers[layer]); }

  const Net& net;
  Graph graph;
  WeightSources sources;
  Weights weights{graph, net, sources};
  Surroundings surroundings;
  std::vector<Task> tasks;
  std::vector<LayerId> needed;
  std::vector<Error> errors;  // These two are of the net itself and of its needed layers.
  std::vector<Error> warnings;
};

void load_weights(Draft& draft, bool allow_random, std::vector<std::string>& notes) {
  std::vector<std::string_view> filled;
  for (const LayerId layer : draft.needed) {
    if (within(draft.locate(layer), [&] { return draft.weights.match(layer, allow_random); })) {
      filled.push_back(draft.graph.layers[layer].name);
    }
  }
  within({draft.net.file}, [&] { draft.weights.require_memory(draft.needed); });
  for (const LayerId layer : draft.needed) within(draft.locate(layer), [&] { draft.weights.load(layer); });
  if (filled.empty()) return;
  notes.push_back(fmt::format("{}: {}",
                              allow_random ? "layers with seeded weights, whose results mean nothing"
                                           : "layers whose weights come from the prototxt's fillers",
                              list_names(filled)));
}

// Layers that warn for one cause, such as each Dropout, get one note.
void add_notes(const std::vector<Error>& warnings, std::vector<std::string>& notes) {
  std::map<std::string_view, Index> counts;
  for (const Error& warning : warnings) ++counts[warning.cause()];
  for (const Error& warning : warnings) {
    const Index count = std::exchange(counts[warning.cause()], 0);
    if (count > 0)
      notes.push_back(count == 1 ? warning.what() : fmt::format("{} (and {} more layers)", warning.what(), count - 1));
  }
}

void match_weights(Draft& draft, bool allow_random) {
  for (const LayerId layer : draft.needed) {
    const Task& task = draft.tasks[layer];
    try {
      if (task.is_lowered) {
        draft.weights.match(layer, allow_random);
        draft.weights.inspect(layer);
      } else if (task.type != nullptr && task.type->has_weights && !allow_random && !draft.sources.holder({layer, 0})) {
        throw draft.weights.missing(layer);
      }
    } catch (const Error& error) {
      draft.errors.push_back(error.within(draft.locate(layer)));
    }
  }
}

void warn_of_oddities(Draft& draft) {
  for (LayerId layer = 0; layer < std::ssize(draft.net.layers); ++layer) {
    if (draft.sources.is_first_of_its_name(layer) || draft.graph.layers[layer].name.empty()) continue;
    draft.warnings.emplace_back(
        ErrorKind::kModel,
        "its name is a duplicate, and stored weights go only to the first layer of a name; rename it",
        draft.locate(layer));
  }
  for (const Task& task : draft.tasks) {
    if (task.is_needed) continue;
    for (const Error& error : task.errors) {
      draft.warnings.emplace_back(error.kind(), "no output needs it, but " + error.cause(), error.location());
    }
  }
  if (draft.sources.unused().empty()) return;
  draft.warnings.emplace_back(
      ErrorKind::kModel,
      fmt::format("the caffemodel has weights that no layer takes: {}; nothing, if only training uses them",
                  list_names(draft.sources.unused())),
      Location{draft.net.file});
}

std::vector<Problem> to_problems(const std::vector<Error>& errors) {
  std::vector<Problem> problems;
  for (const Error& error : errors) {
    const std::size_t split = error.cause().rfind("; ");
    problems.push_back({error.location(), error.cause().substr(0, split),
                        split == std::string::npos ? "correct the file" : error.cause().substr(split + 2)});
  }
  std::ranges::stable_sort(problems, {}, [](const Problem& problem) { return problem.location.line; });
  return problems;
}

}  // namespace

Import import_model(const Files& files, const Options& options) {
  std::optional<Caffemodel> model;
  // With the two files swapped, the first is the one to complain of.
  std::optional<Net> net;
  if (!files.prototxt.empty()) net = read_net(files, model, options);
  if (!files.caffemodel.empty()) model.emplace(files.caffemodel);
  if (!net) net = read_net(files, model, options);

  const bool wants_values = options.weights != WeightsMode::kShapeOnly;
  Draft draft(*net, model, options, wants_values);
  Import result;
  if (!draft.errors.empty() && (wants_values || options.proto.empty() || draft.tasks.empty()))
    throw Error(draft.errors.front());
  add_notes(draft.errors, result.notes);
  if (wants_values) {
    load_weights(draft, options.weights == WeightsMode::kRandom, result.notes);
    add_notes(draft.warnings, result.notes);
  }
  remove_unused(draft.graph);
  result.graph = std::move(draft.graph);
  return result;
}

Findings check_model(const Files& files, const Options& options) {
  for (const auto& path : {files.prototxt, files.caffemodel, options.proto}) {
    if (!path.empty()) MappedFile{path};
  }
  std::vector<Error> errors;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const Error& error) {
      errors.push_back(error);
    }
  };
  Findings findings;
  std::optional<Caffemodel> model;
  if (!files.caffemodel.empty()) attempt([&] { model.emplace(files.caffemodel); });
  if (model || !files.prototxt.empty()) {
    attempt([&] {
      const Net net = read_net(files, model, options);
      Draft draft(net, model, options, true);
      if (model) match_weights(draft, options.weights == WeightsMode::kRandom);
      warn_of_oddities(draft);
      errors.insert(errors.end(), draft.errors.begin(), draft.errors.end());
      findings.layers = std::move(draft.graph.layers);
      findings.warnings = to_problems(draft.warnings);
    });
  }
  findings.errors = to_problems(errors);
  return findings;
}

}  // namespace netc::caffe
