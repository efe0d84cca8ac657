#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/device.h"
#include "graph/graph.h"

// What the keys of a DNNMark file ask of the device.
namespace netc {

struct PassChoices {
  AlgorithmFamily family = AlgorithmFamily::kAny;
  bool tunes = false;
  bool has_workspace = true;
  std::string family_setting;  // As the file has it.

  bool changes_device() const { return family != AlgorithmFamily::kAny || tunes || !has_workspace; }
};

struct LayerChoices {
  PassChoices forward;
  PassChoices backward;
  std::optional<bool> propagates;      // Whether the gradient of its input is wanted, if it says.
  std::vector<std::string> mapped;     // Settings that have a counterpart, such as "algo=winograd".
  std::vector<std::string> unmatched;  // Those that have none.
};

// A layer of any other kind of model has none.
LayerChoices choices_of(const SourceLayer& layer);

// Gathers the layers that a remark is about, so that it is made once.
class LayerNotes {
 public:
  void add(const std::string& remark, const SourceLayer& layer);
  // For the settings that have no counterpart and, unless it ran alone, for the others too.
  void add_unapplied(const SourceLayer& layer, bool runs_alone);
  std::vector<std::string> sentences() const;

 private:
  std::map<std::string, std::vector<std::string>> names_;
};

// For a run of the whole net.
std::vector<std::string> unapplied_choices(const std::vector<SourceLayer>& layers);

}  // namespace netc
