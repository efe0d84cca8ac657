#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/model_files.h"
#include "api/pairing.h"
#include "data/preprocessing.h"
#include "graph/ports.h"
#include "importer/provenance.h"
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
inline bool preprocesses(const PictureOptions& options) {
  return options.color || options.resize || !options.mean.empty() || !options.mean_file.empty() ||
         !options.scale.empty();
}

}  // namespace netc
