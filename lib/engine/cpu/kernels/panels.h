#pragma once

#include <vector>

#include "cpu/flush_denormals.h"
#include "cpu/kernels/convolution.h"

namespace netc::cpu {

// Some output channels of one group, whose weights lie together.
struct Panel {
  Index group = 0;
  Index first = 0;  // Channel.
  Index columns = 0;
  Index width = 0;  // The columns as whole vectors.
  Index start = 0;  // The sum of the widths before it.
};

// Of nearly equal width, and at most `most_vectors`.
std::vector<Panel> cut_into_panels(const Convolution& conv, Index most_vectors, const Machine& machine,
                                   Index least_in_group = 1);

// Each as wide as a dense product's tile, or a little less.
std::vector<Panel> cut_for_threads(const Convolution& conv, const Resources& resources);

inline Index total_width(const std::vector<Panel>& panels) { return panels.back().start + panels.back().width; }

// Writes taps x inputs x panel.width weights, for some of the group's inputs.
void pack_panel(const Convolution& conv, const Panel& panel, Range inputs, float* packed);

// Shares out pack(panel, inputs) among the team, for so many inputs of each panel at a time.
template <class Pack>
void for_each_piece(const Convolution& conv, const std::vector<Panel>& panels, Index inputs, const Team& team,
                    const Pack& pack) {
  const Index pieces = ceil_div(conv.group_inputs(), inputs);
  team.for_each(std::ssize(panels) * pieces, [&](Index i) {
    const FlushDenormals flush;
    const Index first = i % pieces * inputs;
    pack(panels[i / pieces], Range{first, std::min(first + inputs, conv.group_inputs())});
  });
}

// Every panel, one after another.
Tensor pack_panels(const Convolution& conv, const std::vector<Panel>& panels, const Team& team);

// For a paired product, whose vectors hold half as many columns.
std::vector<Panel> cut_into_paired_panels(const Convolution& conv, const Machine& machine);
Tensor pack_paired_panels(const Convolution& conv, const std::vector<Panel>& panels, const Team& team);

}  // namespace netc::cpu
