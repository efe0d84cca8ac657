#include "api/check.h"

#include "api/loading.h"
#include "json/json.h"

namespace netc {

Findings check(ModelFiles files, const ModelOptions& options) {
  files.importer = importer_of(files);
  const std::string doubt = find_weights(files, options);
  if (files.weights.empty() && !files.importer->format.weights_extension.empty())
    options.on_note((doubt.empty() ? "no caffemodel was named or found" : doubt) + ", so the weights are not checked");
  Findings findings = files.importer->check(files, options);
  if (ModelOptions sized = options; !findings.errors.empty() && add_data_layer_sizes(files, sized))
    findings = files.importer->check(files, sized);
  return findings;
}

std::string layers_json(const Findings& findings) { return source_layers_json({.layers = findings.layers}); }

}  // namespace netc
