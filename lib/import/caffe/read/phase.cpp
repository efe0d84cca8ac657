#include <algorithm>
#include <set>

#include "caffe/read/net.h"

namespace netc::caffe {

void keep_phase(Net& net, const ModelOptions& options) {
  const pb::Phase phase = options.phase == Phase::kTrain ? pb::TRAIN : pb::TEST;
  const int level = options.level.value_or(0);
  std::set<std::string> stages(options.stages.begin(), options.stages.end());
  stages.insert(net.header.state().stage().begin(), net.header.state().stage().end());
  const auto is_set = [&](const std::string& stage) { return stages.contains(stage); };
  const auto matches = [&](const pb::NetStateRule& rule) {
    return (!rule.has_phase() || rule.phase() == phase) && (!rule.has_min_level() || level >= rule.min_level()) &&
           (!rule.has_max_level() || level <= rule.max_level()) && std::ranges::all_of(rule.stage(), is_set) &&
           std::ranges::none_of(rule.not_stage(), is_set);
  };
  const auto is_left_out = [&](const NetLayer& layer) {
    const auto& include = layer.definition.include();
    const auto& exclude = layer.definition.exclude();
    if (!include.empty() && !exclude.empty()) {
      throw Error(ErrorKind::kModel, "it has both include and exclude rules; keep one kind", net.locate(layer));
    }
    // A rule that is not understood decides nothing: its layer stays, to be refused.
    const auto is_in_rule = [](const UnknownField& field) { return field.message == pb::NetStateRule::descriptor(); };
    if (std::ranges::any_of(layer.unknown_fields, is_in_rule)) return false;
    return include.empty() ? std::ranges::any_of(exclude, matches) : std::ranges::none_of(include, matches);
  };
  // A caffemodel holds only the data layers of the phase in which it was saved, so those must serve every phase.
  const auto feeds = [](const NetLayer& layer) { return layer.definition.bottom().empty(); };
  const bool keeps_feeds =
      net.is_binary && net.header.input().empty() &&
      std::ranges::all_of(net.layers, [&](const NetLayer& layer) { return !feeds(layer) || is_left_out(layer); });
  std::erase_if(net.layers,
                [&](const NetLayer& layer) { return is_left_out(layer) && !(keeps_feeds && feeds(layer)); });
}

}  // namespace netc::caffe
