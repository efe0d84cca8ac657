#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "executor/team.h"
#include "graph/graph.h"
#include "netc/options.h"
#include "runtime/arena.h"

namespace netc {

// One line of a profile: a kernel, and the user's layers that it works for.
struct ProfileRow {
  std::vector<LayerId> layers;  // The main one first. Empty for the copy of an input or output.
  std::string kernel;
  Shape shape;  // Of its first output.
  Index multiply_adds = 0;
  double seconds = 0;
};

// The kernels of the rows for copies to and from a device.
inline constexpr const char* kUpload = "upload";
inline constexpr const char* kDownload = "download";

using Profile = std::vector<ProfileRow>;

// The programs that a device's driver has had to build, or has been given ready.
struct Builds {
  Index from_source = 0;
  Index from_cache = 0;
  double seconds = 0;
};

// All that differs between the runs of one plan.
struct Run {
  std::span<const Tensor> inputs;
  Arena& arena;
  Profile* profile = nullptr;      // If not null, it gains a row for each kernel.
  std::span<float* const> places;  // Empty, or where each output should go if the plan can put it there; or null.
  Team team;
};

// A graph made ready for one set of input shapes and one size of team, on one device.
class Plan {
 public:
  virtual ~Plan() = default;

  // Gives the graph's outputs, which may lie in the arena or in the plan.
  virtual std::vector<Tensor> run(const Run& run) const = 0;

  // What a run takes, apart from weights.
  virtual Index memory_bytes() const = 0;
};

// A device, with the packed weights that its plans share.
class Backend {
 public:
  virtual ~Backend() = default;

  // The size of the team for a run that starts now. `asked` replaces the `threads` that the device was opened with.
  virtual int threads_for(std::optional<int> /*asked*/) const { return 1; }

  // For people, such as "cpu (AVX2, 4 threads)".
  virtual std::string description(std::optional<int> threads = {}) const = 0;

  // The one in effect, which is fp32 where `fast` was asked for and there is nothing quicker.
  virtual Precision precision() const { return Precision::kFp32; }

  // Whether its plans hold their own memory, so that one thread at a time may make or run them.
  virtual bool runs_in_turn() const { return false; }

  // Rewrites the graph to suit the device, in ways that hold at every input size.
  virtual void adapt(Graph& /*graph*/) const {}

  // The graph has its final shapes, and no node reads a counted output. The team helps to pack the weights.
  // The plan must not outlive the back end.
  virtual std::unique_ptr<Plan> plan(Graph graph, const Team& team) = 0;

  // Frees the packed weights that no plan uses.
  virtual void free_unused_weights() {}

  // So far. Nothing for a device whose kernels are part of this program.
  virtual std::optional<Builds> builds() const { return {}; }
};

}  // namespace netc
