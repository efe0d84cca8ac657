#pragma once

#include <string>
#include <utility>
#include <vector>

#include "stored/stored.h"

namespace netc {

class UnfinishedNet;

// A model that was made or changed in code, and so has no file. It takes the options as a .netc file does.
class GraphImporter : public Importer {
 public:
  explicit GraphImporter(StoredModel model) : Importer({.is_converted = true}), model_(std::move(model)) {
    verify(model_.graph);
  }

  Import load(const ModelFiles& /*files*/, const ModelOptions& options, WeightsMode /*weights*/) const override {
    return with_options(model_, {}, options);
  }

 private:
  StoredModel model_;
};

// What a NetBuilder has so far, with these outputs or, if there are none, the blobs that no layer reads.
Graph finish(const UnfinishedNet& net, const std::vector<std::string>& outputs);

}  // namespace netc
