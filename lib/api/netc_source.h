#pragma once

#include <filesystem>

#include "api/model_options.h"
#include "format/netc_file.h"

namespace netc {

// Applies the options to what was loaded from the path. Throws for any that it cannot honour.
StoredModel with_options(StoredModel model, const std::filesystem::path& path, const ModelOptions& options);

}  // namespace netc
