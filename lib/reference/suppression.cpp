#include "graph/ports.h"
#include "graph/shape_rules.h"
#include "reference/compute.h"
#include "reference/selection.h"

namespace netc::reference {
namespace {

Box box_from(const float* four, bool centred) {
  if (centred) return centred_box(four[0], four[1], four[2], four[3]);
  return {std::min(four[0], four[2]), std::min(four[1], four[3]), std::max(four[0], four[2]),
          std::max(four[1], four[3])};
}

}  // namespace

std::vector<Tensor> select(const op::SuppressBoxes& op, std::span<const Tensor> inputs, const Scans& scans) {
  const Index most = most_boxes(op, shapes_of(inputs));
  const Index classes = inputs[1].shape()[1];
  const Index boxes = inputs[1].shape()[2];
  const std::vector<float> floors(boxes, op.threshold);
  std::vector<Index> found(boxes);
  std::vector<float> rows;
  for (Index list = 0; list * boxes < inputs[1].size(); ++list) {
    const std::span<const float> scores = inputs[1].values().subspan(list * boxes, boxes);
    const Index item = list / classes;
    Ranking ranking;
    for (const Index i : std::span(found).first(scans.find_above(scores, floors.data(), found.data())))
      ranking.add(scores[i], i);
    for (KeptBoxes kept; !ranking.empty() && kept.size() < most;) {
      const Index i = ranking.take_best();
      const Box box = box_from(inputs[0].data() + (item * boxes + i) * 4, op.centred);
      if (kept.largest_overlap(box, scans) > op.overlap) continue;
      kept.add(box);
      for (const Index index : {item, list % classes, i}) rows.push_back(static_cast<float>(index));
    }
  }
  return {Tensor({std::ssize(rows) / 3, 3}, rows)};
}

Outputs compute(const op::SuppressBoxes& op, Inputs inputs, Shapes /*shapes*/) {
  return select(op, inputs, kPlainScans);
}

}  // namespace netc::reference
