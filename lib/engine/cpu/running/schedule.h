#pragma once

#include <span>
#include <vector>

#include "cpu/planning/program.h"

namespace netc::cpu {

// A chain is a run of calls, each of which alone reads the one before it. A thread takes its share of the last call's
// output through the whole chain one band of rows at a time, so what lies between the calls never leaves its cache.
struct Schedule {
  Index row_shares = 1;  // Each task has one share of the rows, over all images, and one of the last kernel's parts.
  Index part_shares = 1;
  Index band_images = 1;  // More than one only if a band has all the rows.
  Index band_rows = 1;
  double cycles = 0;  // Estimated, for the slowest task.

  Index tasks() const { return row_shares * part_shares; }
};

Schedule schedule_chain(std::span<const KernelCall* const> calls, const Machine& machine, Index threads);

// Of the rows, and of the last call's parts, that any one task has.
std::pair<double, double> largest_shares(const KernelCall& last, const Schedule& schedule);

// One of `count` runs of nearly equal work, counted in pieces of row steps through all images.
Range share_of_pieces(const KernelCall& call, Index index, Index count);

// The rows that `writer` has to give for these rows of `reader`, in whole steps.
Range rows_for(const KernelCall& writer, const KernelCall& reader, Range rows);

// The most rows that each call gives for one band.
std::vector<Index> rows_in_flight(std::span<const KernelCall* const> calls, const Schedule& schedule);

// Cuts the program's calls into runs: a chain wherever that is estimated to be quicker, and otherwise single calls.
std::vector<Range> find_chains(const Program& program, const Machine& machine, Index threads);

}  // namespace netc::cpu
