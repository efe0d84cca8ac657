#pragma once

#include <string>
#include <string_view>

#include "api/model_options.h"

// What loading does around any importer: it finds the weights, and sizes for the inputs that declare none.
namespace netc {

// Gives a lone net its file of weights, if there is exactly one to take, and says which.
// Returns the doubt of its Pairing.
std::string find_weights(ModelFiles& files, const ModelOptions& options, const LoadHints& hints = {});

// If the declared sizes fail, tries those of the hints and the data layers, and leaves the ones that it took in
// `options`. `doubt` is what find_weights gave.
Import import_at_any_size(const ModelFiles& files, ModelOptions& options, const LoadHints& hints,
                          std::string_view doubt);

// Adds the sizes that loading would fall back on, without loading. Says whether there are any.
bool add_data_layer_sizes(const ModelFiles& files, ModelOptions& options);

// About the most bytes that importing, fusing and saving hold at once.
Index memory_to_convert(const ModelFiles& files, const ModelOptions& options);

}  // namespace netc
