#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"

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

// A graph made ready for one set of input shapes on one device. One thread at a time may run it.
class Plan {
 public:
  virtual ~Plan() = default;

  // Gives the graph's outputs, which stay valid until the next run. Appends to `profile` unless it is null.
  virtual std::span<const Tensor> run(std::span<const Tensor> inputs, Profile* profile) = 0;

  // From now on, each output that the plan can put there is written to its place, unless that is null.
  virtual void aim_outputs(std::span<float* const> /*places*/) {}

  // What it holds between runs, apart from weights.
  virtual Index memory_bytes() const = 0;
};

// A device, with what its plans share: threads and packed weights.
class Backend {
 public:
  virtual ~Backend() = default;

  // For people, such as "cpu (AVX2, 4 threads)".
  virtual std::string description() const = 0;

  // Another like it, for another caller, with the same packed weights and with threads of its own. It may be asked for
  // while this one runs. Null where running two at once gains nothing.
  virtual std::shared_ptr<Backend> sibling(int /*threads*/) const { return nullptr; }

  // Rewrites the graph to suit the device, in ways that hold at every input size.
  virtual void adapt(Graph& /*graph*/) const {}

  // The graph has its final shapes, and no node reads a counted output. The plan must not outlive the back end.
  virtual std::unique_ptr<Plan> plan(Graph graph) = 0;

  // Frees the packed weights that no plan uses, of this back end or of a sibling.
  virtual void free_unused_weights() {}

  // So far. Nothing for a device whose kernels are part of this program.
  virtual std::optional<Builds> builds() const { return {}; }
};

}  // namespace netc
