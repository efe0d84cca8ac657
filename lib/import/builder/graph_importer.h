#pragma once

#include <string>
#include <utility>
#include <vector>

#include "importer/provenance.h"
#include "stored/stored.h"

namespace netc {

class UnfinishedNet;

// A graph that was made in code, and so has no file. It takes the options as a .netc file does.
class GraphImporter : public Importer {
 public:
  explicit GraphImporter(Graph graph) : Importer({.is_converted = true}), graph_(std::move(graph)) { verify(graph_); }

  FileKind recognize(const std::filesystem::path& /*path*/, std::string_view /*start*/) const override {
    return FileKind::kUnknown;
  }
  void check_start(const std::filesystem::path& /*path*/, FileKind /*role*/) const override {}
  Import load(const ModelFiles& /*files*/, const ModelOptions& options, WeightsMode /*weights*/) const override {
    return with_options({graph_, provenance_of({}, {.fuse = false})}, {}, options);
  }

 private:
  Graph graph_;
};

// What a NetBuilder has so far, with these outputs or, if there are none, the blobs that no layer reads.
Graph finish(const UnfinishedNet& net, const std::vector<std::string>& outputs);

}  // namespace netc
