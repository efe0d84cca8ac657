#pragma once

#include <functional>
#include <set>
#include <string>

#include "cpu/machine.h"
#include "support/sketch.h"

namespace netc::test {

// Runs `body` once on each instruction set that the kernels were built for and this processor has.
void on_every_target(const std::function<void()>& body);

// The present instruction set with fixed sizes, so that the same kernels are tested everywhere.
// Tiny caches and free threads cut even a small net into many tiles.
cpu::Machine fixed_machine(bool tiny_caches = false);

using KernelNames = std::set<std::string>;

// Whether a name starts and ends so.
bool has_kind(const KernelNames& kernels, std::string_view start, std::string_view end = "");

bool have_same_bits(std::span<const Tensor> a, std::span<const Tensor> b);

// What a graph is run with, on each instruction set.
struct Conditions {
  std::vector<int> threads = {2, 5};  // Besides one.
  std::vector<bool> tiny_caches = {false, true};
  bool tries_outliers = true;
};

// Fails the test unless the CPU back end gives the reference's results on seeded input, also with BadValues, and the
// same bits with any number of threads. Adds the kernels that ran to `kernels`.
void check_against_reference(const Graph& graph, KernelNames& kernels, const Conditions& conditions = {});
KernelNames check_against_reference(const Graph& graph);

// The rest is for the precision `fast`.

bool has_int16();

// Runs `body` on a fixed machine with each instruction set and each of its Int16Units, from the plainest up.
void on_every_int16_unit(const std::function<void(cpu::Machine)>& body, bool tiny_caches = false);

struct Ran {
  std::vector<Tensor> outputs;
  KernelNames kernels;
};

Ran run_fast(const Graph& graph, std::span<const Tensor> inputs, const cpu::Machine& machine, int threads = 1);

// Fails the test unless each output's relative Euclidean error is within `tolerance`, and no single value stands out.
void check_near(std::span<const Tensor> got, std::span<const Tensor> expected, float tolerance);

struct FastConditions {
  float tolerance = 0;                      // Of check_near().
  std::optional<cpu::Algorithm> algorithm;  // For the convolutions that it suits.
  std::vector<Tensor> inputs;               // If not seeded ones.
  Conditions each = {{3}};
};

// Fails the test unless `fast` is near the reference on every Int16Unit, with the same bits for any number of threads,
// and for any units that run the same kernels. Gives the kernels that ran on all of them.
KernelNames check_fast(const Graph& graph, const FastConditions& conditions);

}  // namespace netc::test
