#include <algorithm>

#include "caffe/draft.h"
#include "caffe/import.h"
#include "caffe/unknown_fields.h"

namespace netc::caffe {
namespace {

void match_weights(Draft& draft, bool allow_random) {
  std::vector<std::string_view> filled;
  for (const LayerId layer : draft.needed) {
    const Task& task = draft.tasks[layer];
    try {
      if (task.is_lowered) {
        if (draft.weights.match(layer, allow_random)) filled.push_back(draft.graph.layers[layer].name);
        draft.weights.inspect(layer);
      } else if (task.type != nullptr && task.type->has_weights && !allow_random && !draft.sources.holder({layer, 0})) {
        throw draft.weights.missing(layer);
      }
    } catch (const Error& error) {
      if (!draft.sources.has_caffemodel()) return;  // One may yet be named, and hold any layer's weights.
      draft.errors.push_back(error.within(draft.locate(layer)));
    }
  }
  if (filled.empty()) return;
  draft.warnings.emplace_back(ErrorKind::kModel,
                              diagnose("{}; check that they were never trained", filled_note(filled, allow_random)),
                              Location{draft.net.file});
}

void warn_of_oddities(Draft& draft) {
  const auto warn = [&](Diagnostic warning, Location location) {
    draft.warnings.emplace_back(ErrorKind::kModel, std::move(warning), std::move(location));
  };
  for (LayerId id = 0; id < std::ssize(draft.net.layers); ++id) {
    const NetLayer& layer = draft.net.layers[id];
    if (!draft.sources.is_first_of_its_name(id) && !layer.definition.name().empty()) {
      warn("its name is a duplicate, and stored weights go only to the first layer of a name; rename it",
           draft.locate(id));
    }
    const LayerType* type = draft.tasks.empty() || draft.net.is_binary ? nullptr : draft.tasks[id].type;
    for (const UnknownField& field : layer.unknown_fields) {
      if (type == nullptr || could_change_result(field, type)) continue;
      warn(diagnose("the unknown {} '{}' is ignored, as it has no part in the result; check its spelling",
                    field.value.empty() ? "field" : field.name, field.value.empty() ? field.name : field.value),
           {draft.net.file, field.line, layer.definition.name()});
    }
  }
  for (const Task& task : draft.tasks) {
    if (task.is_needed) continue;
    for (const Error& error : task.errors)
      warn(diagnose("no output needs it, but {}; {}", error.diagnostic().cause, error.diagnostic().remedy),
           error.location());
  }
  if (draft.sources.unused().empty()) return;
  warn(diagnose("the caffemodel has weights that no layer takes: {}; check that only training uses them",
                list_names(draft.sources.unused())),
       {draft.net.file});
}

std::vector<Diagnostic> by_line(const std::vector<Error>& errors, Severity severity) {
  std::vector<Diagnostic> found;
  for (const Error& error : errors) {
    Diagnostic& diagnostic = found.emplace_back(error.diagnostic());
    diagnostic.severity = severity;
    if (diagnostic.remedy.empty()) diagnostic.remedy = Text("correct the file");
  }
  std::ranges::stable_sort(found, {}, [](const Diagnostic& diagnostic) { return diagnostic.location.line; });
  return found;
}

}  // namespace

Findings CaffeImporter::check(const ModelFiles& files, const ModelOptions& options) const {
  for (const auto& path : {files.net, files.weights, options.proto}) {
    if (!path.empty() && !files.held.contains(path)) FileBytes::start_of(path, 0);  // Throws if it is unreadable.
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
  if (!files.weights.empty()) attempt([&] { model.emplace(files.weights, files.held); });
  if (model || !files.net.empty()) {
    attempt([&] {
      const Net net = read_net(files, model, options);
      Draft draft(net, model, options, true);
      match_weights(draft, model && options.random_weights);
      warn_of_oddities(draft);
      errors.insert(errors.end(), draft.errors.begin(), draft.errors.end());
      findings.layers = std::move(draft.graph.layers);
      findings.warnings = by_line(draft.warnings, Severity::kWarning);
    });
  }
  findings.errors = by_line(errors, Severity::kError);
  return findings;
}

}  // namespace netc::caffe
