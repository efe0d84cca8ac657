#include "onnx/operators/nms.h"

#include <algorithm>
#include <limits>

namespace netc::onnx {
namespace {

Wire area(Wire low, Wire high) {
  const Wires sides = split(maximum(high - low, 0), 2, {1, 1});
  return sides[0] * sides[1];
}

// One rank at a time, in all lists at once, for the rules that NonMaxSuppression lacks.
Wire survivors_by_loop(const Ranking& ranking, const Wires& corners, Wire passes, const NmsRule& rule) {
  Network& network = *ranking.boxes.network;
  const Wire areas = area(corners[0], corners[1]);
  const Wire eligible = unsqueeze(passes, {2});
  const Wire ranks = unsqueeze(range(ranking.length), {1});
  const Wire rounds = to_integers(reduce("ReduceMax", sum(eligible, {1}, false), {0}, false));
  const Wires first = {filled(network, 0, {ranking.lists, ranking.length, 1}),
                       filled(network, rule.overlap_threshold, {ranking.lists, 1, 1})};
  const Wires last = loop(rounds, first, [&](Wire index, const Wires& state) {
    const auto own = [&](Wire x) { return gather(x, index, 1); };
    const Wire low = maximum(corners[0], own(corners[0]));
    const Wire shared = area(low, minimum(corners[1], own(corners[1])));
    const Wire overlaps = shared / maximum(areas + own(areas) - shared, std::numeric_limits<float>::min());
    const Wire is_covered = reduce("ReduceMax", to_floats(greater(overlaps, state[1])) * state[0], {1}, true);
    const Wire stays = (1 - is_covered) * own(eligible);
    const Wire tightens = greater(state[1] * stays, 0.5F);
    return Wires{state[0] + to_floats(binary("Equal", ranks, index)) * stays,
                 where(tightens, state[1] * std::min(rule.eta, 1.0F), state[1])};
  });
  return squeeze(last[0], 2);
}

}  // namespace

Wire survivors(const Ranking& ranking, const NmsRule& rule) {
  Network& network = *ranking.boxes.network;
  const Wires corners = split(ranking.boxes, 2, {2, 2});
  const Wire passes = to_floats(greater(ranking.scores, rule.score_threshold));
  if (!(rule.overlap_threshold >= 0) || (rule.eta < 1 && rule.overlap_threshold > 0.5F))
    return survivors_by_loop(ranking, corners, passes, rule);

  // A box that is inside out overlaps nothing in Caffe, where ONNX would turn it round.
  const Wire boxes = concat({corners[0], maximum(corners[0], corners[1])}, 2);
  // Ranks stand in for the scores, as engines differ on ties, on a score at the threshold, and on negative ones.
  const Wire ranks = passes * to_floats(ranking.length - range(ranking.length));
  const auto threshold = [&](float value) { return network.constant(Tensor::filled({1}, value)); };
  const Wire by_class = ranking.classes ? unsqueeze(ranks, {1}) * *ranking.classes : unsqueeze(ranks, {1});
  const Wire chosen =
      call("NonMaxSuppression", {boxes, by_class, rule.most < 0 ? ranking.length : minimum(ranking.length, rule.most),
                                 threshold(std::min(rule.overlap_threshold, 1.0F)), threshold(0.5F)});
  const Wire ones = expand(threshold(1), {slice(call("Shape", {chosen}), 0, 0, 1)});
  if (ranking.classes) return reduce("ReduceMax", call("ScatterND", {by_class * 0, chosen, ones}), {1}, false);
  return squeeze(call("ScatterND", {filled(network, 0, {ranking.lists, 1, ranking.length}), chosen, ones}), 1);
}

Wire pick_rows(Wire table, Wire items, Wire rows, Index width, Wire indices) {
  return gather(reshape(table, {-1, width}), indices + unsqueeze(range(items) * rows, {1}));
}

Wire marked_rows(Wire table, Wire marks) { return gather(table, squeeze(call("NonZero", {marks}), 0)); }

}  // namespace netc::onnx
