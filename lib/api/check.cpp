#include "api/check.h"

#include "api/caffe_source.h"
#include "api/netc_source.h"
#include "format/json.h"

namespace netc {

Findings check(ModelFiles files, const ModelOptions& options) {
  if (!files.netc.empty()) {
    try {
      return {.layers = with_options(load_netc(files.netc), files.netc, options).graph.layers};
    } catch (const Error& error) {
      return {.errors = {error.diagnostic()}};
    }
  }
  const std::string doubt = find_weights(files, options);
  if (files.caffemodel.empty() && !is_dnnmark(files))
    options.on_note((doubt.empty() ? "no caffemodel was named or found" : doubt) + ", so the weights are not checked");
  return caffe::check_model(importer_files(files), importer_options(options, weights_mode(options)));
}

std::string layers_json(const Findings& findings) { return source_layers_json({.layers = findings.layers}); }

}  // namespace netc
