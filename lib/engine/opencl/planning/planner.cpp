#include "opencl/planning/planner.h"

#include <utility>

namespace netc::opencl {
namespace {

// Cuts the outer axes first, into enough blocks that a core which starts late is made up for.
Extent even_block(const Extent& grid, const Traits& traits) {
  constexpr Index kLeastPositions = 256;
  Index pieces = std::clamp<Index>(grid[0] * grid[1] * grid[2] / kLeastPositions, 1, 8 * traits.compute_units);
  Extent block{};
  for (int axis = 2; axis >= 0; --axis) {
    block[axis] = ceil_div(grid[axis], pieces);
    pieces = std::max<Index>(pieces / grid[axis], 1);
  }
  return block;
}

}  // namespace

Program Planner::finish() && {
  static_cast<Memory&>(program_) = place_outputs();
  return std::move(program_);
}

Index Planner::pixel_stride(Index channels) const {
  constexpr Index kLineFloats = 16;
  const Index stride = 2 * channels > traits().lanes ? round_up(channels, traits().lanes) : channels;
  // On a CPU, pixels that lie a multiple of many lines apart compete for few cache sets.
  return !traits().gpu_form && stride % (16 * kLineFloats) == 0 ? stride + kLineFloats : stride;
}

Launch Planner::start(std::string kernel, Index lanes) const {
  constexpr Index kWideGroup = 128;
  return {.kernel = std::move(kernel),
          .lanes = lanes > 0 ? lanes : traits().lanes,
          .group_size = traits().gpu_form ? std::min(kWideGroup, traits().largest_group) : 1};
}

void Planner::emit(Launch launch, const Extent& grid, std::string name, Index multiply_adds,
                   std::optional<Extent> block) {
  for (const NamedOperand* named : launch.operands()) {
    const Buffer& buffer = memory().buffers[named->operand.buffer];
    // Which blobs stay floats is known only later, and the allocation checks those.
    const bool may_be_half =
        resources_.stores_halves() && buffer.kind == Buffer::Kind::kArena && named->written != Storage::kFloat;
    const Index bytes = Index{to_int(buffer.floats)} * kFloatBytes / (may_be_half ? 2 : 1);
    if (bytes > traits().largest_buffer_bytes) {
      fail(ErrorKind::kDevice,
           "a blob of it takes {} bytes, and the device's largest buffer is {}; use a smaller input or batch", bytes,
           traits().largest_buffer_bytes);
    }
  }
  const bool gpu_form = traits().gpu_form;
  const Extent sides = gpu_form ? Extent{1, 1, 1} : block.value_or(even_block(grid, traits()));
  const Index items = ceil_div(grid[0], sides[0]) * ceil_div(grid[1], sides[1]) * ceil_div(grid[2], sides[2]);
  if (launch.groups == 0) launch.groups = ceil_div(items, launch.group_size);
  to_int(launch.groups * launch.group_size);
  launch.with(Words(grid[0], grid[1], grid[2], sides[0], sides[1], sides[2]))
      .define("LANES", launch.lanes)
      .define("GROUP", launch.group_size)
      .define("LOOPS", !gpu_form)
      .define("ALIGNED", gpu_form && launch.lanes > 1 && launch.is_aligned);
  launch.row = profile_row(std::move(name), multiply_adds);
  program_.calls.emplace_back(std::move(launch));
}

std::vector<Call> Planner::set_aside(const std::function<void()>& emit_some) {
  std::vector<Call> earlier = std::exchange(program_.calls, {});
  emit_some();
  return std::exchange(program_.calls, std::move(earlier));
}

void Planner::emit_copy(const Operand& input, const Operand& output) {
  Operand from = input;
  Operand to = output;
  const bool transposes = from.layout.channel_stride != 1 || to.layout.channel_stride != 1;
  if (transposes && !traits().gpu_form && to.layout.channels < to.layout.width) {  // The longer loop goes inside.
    for (Layout* layout : {&from.layout, &to.layout}) {
      std::swap(layout->width, layout->channels);
      std::swap(layout->pixel_stride, layout->channel_stride);
    }
  }
  Launch launch = start("copy", transposes ? 1 : 0);
  launch.reads("x", from).writes("y", to, Storage::kAsInput);
  emit(launch, launch.grid_over(to.layout), transposes ? "transpose" : "copy");
}

void Planner::emit_host_call(HostCall call) {
  call.row.kernel = "reference on the host";
  program_.calls.emplace_back(std::move(call));
}

void check_windows(const Layout& input, const WindowAxis& down, const WindowAxis& across) {
  constexpr Index kMostOverrun = 10;  // Outputs that a work-item looks at past a row's end.
  const auto beyond = [&](const WindowAxis& reach, Index size) {
    to_int(size + std::abs(reach.pad) + reach.extent() + kMostOverrun * reach.stride);
    return std::abs(reach.pad) + reach.extent() + kMostOverrun * reach.dilation;
  };
  to_int(input.offset(input.images - 1, input.height + beyond(down, input.height),
                      input.width + beyond(across, input.width)));
}

}  // namespace netc::opencl
