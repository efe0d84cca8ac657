#include "benchmark/choices.h"

#include "graph/layer_details.h"
#include "importer/messages.h"

namespace netc {

LayerChoices choices_of(const SourceLayer& layer) {
  LayerChoices choices{.propagates = details_of(layer).propagates};
  for (const auto& [key, value] : details_of(layer).algorithm_settings) {
    const std::string setting = fmt::format("{}={}", key, value);
    const auto prefer = [&setting](PassChoices& pass, AlgorithmFamily family) {
      pass.family = family;
      pass.family_setting = setting;
    };
    if (setting == "algo=winograd") {
      prefer(choices.forward, AlgorithmFamily::kWinograd);
    } else if (setting == "algo=auto") {
      choices.forward.tunes = choices.backward.tunes = true;
    } else if (setting == "algod=0" || setting == "algod=1") {
      prefer(choices.backward, AlgorithmFamily::kDirect);
    } else if (setting.starts_with("algod=winograd")) {
      prefer(choices.backward, AlgorithmFamily::kWinograd);
    } else if (key.starts_with("conv_") && value == "no_workspace") {
      (key == "conv_fwd_pref" ? choices.forward : choices.backward).has_workspace = false;
    } else {
      const bool names_algorithm = key == "algod" || (key == "algo" && value != "cudnn");
      if (names_algorithm || setting == "softmax_algo=fast") choices.unmatched.push_back(setting);
      continue;
    }
    choices.mapped.push_back(setting);
  }
  return choices;
}

void LayerNotes::add(const std::string& remark, const SourceLayer& layer) { names_[remark].push_back(layer.name); }

void LayerNotes::add_unapplied(const SourceLayer& layer, bool runs_alone) {
  const LayerChoices choices = choices_of(layer);
  for (const std::string& setting : choices.unmatched)
    add(setting + " is not applied, and netc chooses the algorithm", layer);
  if (runs_alone) return;
  for (const std::string& setting : choices.mapped) add(setting + " is not applied without --standalone", layer);
}

std::vector<std::string> LayerNotes::sentences() const {
  std::vector<std::string> sentences;
  sentences.reserve(names_.size());
  for (const auto& [remark, names] : names_) {
    sentences.push_back(
        fmt::format("{}: {}", remark, list_names(std::vector<std::string_view>(names.begin(), names.end()))));
  }
  return sentences;
}

std::vector<std::string> unapplied_choices(const std::vector<SourceLayer>& layers) {
  LayerNotes notes;
  for (const SourceLayer& layer : layers) notes.add_unapplied(layer, false);
  return notes.sentences();
}

}  // namespace netc
