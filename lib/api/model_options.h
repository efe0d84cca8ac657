#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/model_files.h"
#include "api/pairing.h"
#include "api/ports.h"
#include "caffe/import.h"
#include "data/preprocessing.h"
#include "netc/diagnostic.h"
#include "netc/options.h"

namespace netc {

// What mean and label files held when they were read, by their paths as the options or the prototxt spell them.
struct PictureFiles {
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
  PictureFiles picture_files;
};

// Whether any is set, apart from the labels.
bool preprocesses(const PictureOptions& options);

// The options that are set and apply only to Caffe's files, as a user would type them, with files by their names alone.
std::vector<OptionUse> caffe_options_in(const ModelOptions& options);

// The same for all that shape a converted model, apart from fusion.
std::vector<std::string> spell_options(const ModelOptions& options);

// Every file that the model is made from: its own, and those that the options name.
Paths source_paths(const ModelFiles& files, const ModelOptions& options);

}  // namespace netc
