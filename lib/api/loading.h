#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/model_files.h"
#include "api/pairing.h"
#include "graph/ports.h"
#include "importer/provenance.h"

// What loading does around any importer: it finds the weights, and sizes for the inputs that declare none.
namespace netc {

// What mean and label files held when they were read, by their paths as the options or the prototxt spell them.
struct ImageFiles {
  std::map<std::string, Tensor> means;
  std::map<std::string, std::vector<std::string>> labels;
};

// What the programs know besides the options, when they load a model.
struct LoadHints {
  // For a prototxt that comes alone, in place of a search of its folder.
  std::optional<Pairing> pairing;

  // Asked for sizes, by input name, if the files do not load at the declared ones. `input_shapes` come first.
  std::function<std::map<std::string, Shape>(const std::vector<InputInfo>&)> fallback_shapes;

  // Leaves a .netc file's weights in place, where that is allowed. The caller has to ask require_unchanged_weights()
  // before it gives any result.
  bool in_place = false;

  // Those of an earlier load, which are not read again.
  ImageFiles picture_files;
};

// Gives a lone net its file of weights, if there is exactly one to take, and says which.
// Returns the doubt of its Pairing.
std::string find_weights(ModelFiles& files, const ModelOptions& options, const LoadHints& hints = {});

// If the declared sizes fail, tries those of the hints and the data layers, and leaves the ones that it took in
// `options`. `doubt` is what find_weights gave.
Import import_at_any_size(const ModelFiles& files, ModelOptions& options, const LoadHints& hints,
                          std::string_view doubt);

// Adds the sizes that loading would fall back on, without loading. Says whether there are any.
bool add_data_layer_sizes(const ModelFiles& files, ModelOptions& options);

// Every problem at once. Weights are matched if a caffemodel is named or found. Throws if a file cannot be opened.
Findings check(ModelFiles files, const ModelOptions& options = {});

// About the most bytes that importing, fusing and saving hold at once.
Index memory_to_convert(const ModelFiles& files, const ModelOptions& options);

}  // namespace netc
