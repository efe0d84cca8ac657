#include "opencl/planning/convolution.h"

namespace netc::opencl {
namespace {

void emit_depthwise(Planner& planner, const Job& job) {
  const Convolution& conv = job.conv;
  const bool slides = conv.y.taps == 3 && conv.x.taps == 3 && conv.x.dilation == 1 && conv.x.stride <= 2;
  const Index run = planner.traits().gpu_form ? 2 : 4;
  Launch launch = planner.start("depthwise");
  const Index width = round_up(conv.output.channels, launch.lanes);
  const PackedWeights weights = packed_once(planner, conv, {1, conv.taps(), width}, "depthwise", false,
                                            [&] { return pack_depthwise_weights(conv, width); });
  launch.define("STRIDE", slides ? conv.x.stride : 0).define("RUN", run);
  launch.reads("x", job.x).with(weights.buffer).with(Words(conv.y)).with(Words(conv.x));
  add_sink(planner, launch, job);
  planner.emit(launch, launch.grid_over(conv.output, run), fmt::format("depthwise {}x{}", conv.y.taps, conv.x.taps),
               job.multiply_adds);
}

}  // namespace

View Planner::emit_convolution(Convolution conv, const ConvolutionViews& views, Index multiply_adds) {
  const Index inputs = views.x.shape[1];
  const bool depthwise = is_depthwise(conv.groups, inputs, views.output.shape[1]);
  const bool in_place = views.x.strides[1] == 1 || (!depthwise && inputs <= kMostPlanarChannels);
  Job job{std::move(conv), as_images(in_place ? views.x : channels_last(views.x)), as_images(views.output)};
  if (views.residual) job.residual = as_images(*views.residual);
  job.multiply_adds = multiply_adds;
  job.conv.input = job.x.layout;
  job.conv.output = job.y.layout;
  check_windows(job.conv.input, job.conv.y, job.conv.x);
  depthwise ? emit_depthwise(*this, job) : emit_method(*this, job, choose_method(*this, job));
  return views.output;
}

void Planner::emit_product(Convolution conv, std::vector<Operand> inputs, const Operand& output, Index multiply_adds) {
  Job job{std::move(conv), inputs[0], output, {}, multiply_adds};
  if (inputs.size() > 1) job.residual = inputs[1];
  emit_method(*this, job, choose_method(*this, job));
}

PackedWeights packed_once(Planner& planner, const Convolution& conv, const Packing& packing, std::string_view form,
                          bool as_halves, const std::function<Tensor()>& pack) {
  const std::string key = fmt::format("{} {} {} {}", form, conv.groups, packing.depth, packing.width);
  const auto make = [&] { return planner.upload(as_halves ? to_halves(pack()) : pack()); };
  return {packing, planner.resources().packed.get(conv.weights, key, make), as_halves};
}

Packing packing_for(const Convolution& conv, const Tile& tile) {
  return {ceil_div(conv.group_outputs(), tile.columns), round_up(conv.taps() * conv.group_inputs(), tile.depth),
          tile.columns};
}

void add_product(Launch& launch, const Job& job, const PackedWeights& weights, Index split_depth) {
  const Convolution& conv = job.conv;
  launch.define("weights_are_half", weights.are_halves).reads("x", job.x).with(weights.buffer);
  launch.with(Words(conv.output.pixels(), conv.group_inputs(), conv.group_outputs(), weights.packing.panels,
                    weights.packing.depth, split_depth, conv.y, conv.x));
}

void add_sink(Planner& planner, Launch& launch, const Job& job) {
  const PostOps& post_ops = job.conv.post_ops;
  const Index channels = job.y.layout.channels;
  const Index slopes = post_ops.slopes.empty() ? 0 : round_up(channels, 16);
  Tensor by_channel = Tensor::filled({slopes + channels}, 0);
  if (!post_ops.bias.empty()) std::copy_n(post_ops.bias.begin(), channels, by_channel.writable().begin());
  if (slopes > 0) std::copy_n(post_ops.slopes.begin(), channels, by_channel.writable().begin() + slopes);
  launch.writes("y", job.y, job.storage).reads("residual", job.residual.value_or(job.y));
  launch.with(planner.upload(by_channel)).with(Words(job.residual ? 1 : 0, slopes, post_ops.lower, post_ops.upper));
}

}  // namespace netc::opencl
