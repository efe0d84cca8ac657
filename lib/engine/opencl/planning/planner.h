#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "opencl/planning/launch.h"
#include "planning/placer.h"

namespace netc::opencl {

// Builds a program node by node.
class Planner final : public Placer {
 public:
  Planner(const Graph& graph, Resources& resources) : Placer(graph, resources.weights), resources_(resources) {}

  Resources& resources() const { return resources_; }
  const Traits& traits() const { return resources_.traits; }
  using Placer::memory;
  Index pixel_stride(Index channels) const override;

  Program finish() &&;

  // A launch in the device's form, with its vectors or with so many lanes.
  Launch start(std::string kernel, Index lanes = 0) const;
  DeviceBuffer upload(const Tensor& tensor) const { return opencl::upload(resources_.context, tensor); }

  // Adds the grid as the last argument. On a CPU, a work-item takes a `block` of it, by default an even share.
  // A launch that has its number of groups keeps it.
  void emit(Launch launch, const Extent& grid, std::string name, Index multiply_adds = 0,
            std::optional<Extent> block = {});
  // Gives the calls that `emit_some` emits, and leaves them out of the program.
  std::vector<Call> set_aside(const std::function<void()>& emit_some);
  void mark_list(View list) { program_.lists.push_back(std::move(list)); }

  void emit_steps(const Steps& steps, std::vector<Operand> inputs, const Operand& output) override;
  View emit_convolution(Convolution conv, const ConvolutionViews& views, Index multiply_adds) override;
  void emit_product(Convolution conv, std::vector<Operand> inputs, const Operand& output, Index multiply_adds) override;

 private:
  void emit_copy(const Operand& input, const Operand& output) override;
  void emit_host_call(HostCall call) override;

  Resources& resources_;
  Program program_;
};

// Throws unless the kernels can index every window of this input.
void check_windows(const Layout& input, const WindowAxis& down, const WindowAxis& across);

}  // namespace netc::opencl
