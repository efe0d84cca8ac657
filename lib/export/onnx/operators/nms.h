#pragma once

#include <optional>

#include "onnx/expressions.h"

namespace netc::onnx {

// Lists of boxes, each by falling score, with ties in their first order.
struct Ranking {
  Wire lists;   // A size, as is the next.
  Wire length;  //
  Wire boxes;   // lists x length x 4
  Wire scores;  // lists x length
  // lists x classes x length: 1 for each box's class, if only boxes of one class suppress each other.
  std::optional<Wire> classes;
};

struct NmsRule {
  float score_threshold;    // A box must score above it.
  float overlap_threshold;  // A box goes if it overlaps a better one that stays by more.
  float eta = 1;            // Each box that stays multiplies an overlap threshold above 0.5 by this.
  Index most = -1;          // The caller has no use for more boxes of one list; -1 for all.
};

// lists x length: 1 for each box that stays, else 0. Nothing here depends on the order in which an engine lists them.
Wire survivors(const Ranking& ranking, const NmsRule& rule);

// For each of N items, the rows (of P, each `width` long) at these N x K indices.
Wire pick_rows(Wire table, Wire items, Wire rows, Index width, Wire indices);

// The rows of the table whose mark is not 0.
Wire marked_rows(Wire table, Wire marks);

}  // namespace netc::onnx
