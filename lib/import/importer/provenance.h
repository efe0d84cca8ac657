#pragma once

#include <string>
#include <vector>

#include "importer/importer.h"

namespace netc {

// The options that are set and apply only to Caffe's files, as a user would type them, with files by their names alone.
std::vector<OptionUse> caffe_options_in(const ModelOptions& options);

// The same for all that shape a converted model, apart from fusion.
std::vector<std::string> spell_options(const ModelOptions& options);

// Every file that the model is made from: its own, and those that the options name.
Paths source_paths(const ModelFiles& files, const ModelOptions& options);

// What a .netc file records when it is made from these. Reads them whole.
Provenance provenance_of(const ModelFiles& files, const ModelOptions& options);

}  // namespace netc
