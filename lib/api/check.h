#pragma once

#include "api/model_files.h"
#include "api/model_options.h"

namespace netc {

// Every problem at once. Weights are matched if a caffemodel is named or found. Throws if a file cannot be opened.
Findings check(ModelFiles files, const ModelOptions& options = {});

// The layers that were read, as ModelData::layers_json gives them, but without the net's inputs and outputs.
std::string layers_json(const Findings& findings);

}  // namespace netc
