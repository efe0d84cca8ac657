#pragma once

#include <functional>
#include <set>
#include <string>

#include "support/sketch.h"

namespace netc::test {

// Runs `body` once on each instruction set that the kernels were built for and this processor has.
void on_every_target(const std::function<void()>& body);

using KernelNames = std::set<std::string>;

// What a graph is run with, on each instruction set.
struct Conditions {
  std::vector<int> threads = {2, 5};  // Besides one.
  // Tiny caches and free threads cut even a small net into many tiles.
  std::vector<bool> tiny_caches = {false, true};
  bool tries_outliers = true;
};

// Fails the test unless the CPU back end gives the reference's results on seeded input, also with BadValues, and the
// same bits with any number of threads. Adds the kernels that ran to `kernels`.
void check_against_reference(const Graph& graph, KernelNames& kernels, const Conditions& conditions = {});
KernelNames check_against_reference(const Graph& graph);

}  // namespace netc::test
