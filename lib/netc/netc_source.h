#pragma once

#include <filesystem>

#include "format/netc_file.h"
#include "netc/model_options.h"

namespace netc {

// Loads a .netc file and applies the options to it. Throws for any that it cannot honour.
StoredModel load_with_options(const std::filesystem::path& path, const ModelOptions& options);

}  // namespace netc
