#pragma once

#include <vector>

#include "cpu/planning/program.h"
#include "cpu/resources.h"
#include "planning/placer.h"

namespace netc::cpu {

// Builds a program node by node.
class Planner final : public Placer {
 public:
  Planner(const Graph& graph, Resources& resources, std::span<const Algorithm> wanted);

  Resources& resources() const { return resources_; }
  const Machine& machine() const { return resources_.machine; }

  Program finish() &&;

  // N x C x H x W, in which each row has a line of each channel. Rows lie apart, as a chain needs them.
  View new_planar_rows(const Shape& shape);

  void emit(KernelPtr kernel, std::vector<Operand> inputs, const Operand& output, Index multiply_adds = 0);
  // The inputs and the outputs.
  std::pair<std::vector<View>, std::vector<View>> plain_operands(const Node& node);
  void emit_routine(const Node& node, std::string name, const std::vector<View>& inputs, std::vector<View> outputs,
                    Routine routine);
  void emit_steps(const Steps& steps, std::vector<Operand> inputs, const Operand& output) override;
  View emit_convolution(Convolution conv, const ConvolutionViews& views, Index multiply_adds) override;
  void emit_transposed(const Convolution& transposed, const ConvolutionViews& views, Index multiply_adds) override;
  void emit_product(Convolution conv, std::vector<Operand> inputs, const Operand& output, Index multiply_adds) override;
  // For a routine to run, on an input without zeros.
  KernelPtr make_product(const Convolution& conv) const;
  std::optional<View> with_repeated_channels(ValueId images, Index times) override;

 private:
  void emit_copy(const Operand& input, const Operand& output) override;
  void emit_host_call(HostCall call) override { calls_.emplace_back(std::move(call)); }
  Index pixel_stride(Index channels) const override;

  Resources& resources_;
  std::span<const Algorithm> wanted_;
  double weight_bytes_per_cycle_;
  std::vector<Call> calls_;
  std::vector<Choice> choices_;
};

}  // namespace netc::cpu
