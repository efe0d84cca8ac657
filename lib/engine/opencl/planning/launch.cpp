#include "opencl/planning/launch.h"

#include <bit>
#include <cstring>

namespace netc::opencl {

std::int32_t to_int(Index value) {
  constexpr Index kLargest = std::numeric_limits<std::int32_t>::max() - (1 << 16);  // Kernels count on to a tile's end.
  if (std::abs(value) > kLargest) {
    fail(ErrorKind::kDevice, "it spans {} values, and the OpenCL kernels count only to {}; use {}", value, kLargest,
         OptionUse{Option::kDevice, "cpu"});
  }
  return static_cast<std::int32_t>(value);
}

void Words::add(float value) { words_.push_back(std::bit_cast<std::int32_t>(value)); }

void Words::add(const WindowAxis& reach) { add(Words(reach.taps, reach.stride, reach.pad, reach.dilation)); }

Tensor Words::as_tensor() const {
  Tensor tensor = Tensor::uninitialized({std::ssize(words_)});
  std::memcpy(tensor.writable().data(), words_.data(), values().size_bytes());
  return tensor;
}

Launch& Launch::define(const std::string& name, Index value) {
  definitions[name] = std::to_string(value);
  return *this;
}

Launch& Launch::reads(std::string name, const Operand& operand) {
  const Layout& layout = operand.layout;
  const Index multiples =
      operand.offset | layout.channels | layout.image_stride | layout.row_stride | layout.pixel_stride;
  is_aligned = is_aligned && (layout.channel_stride == 0 || (layout.channel_stride == 1 && multiples % lanes == 0));
  return with(NamedOperand{std::move(name), operand});
}

Launch& Launch::writes(std::string name, const Operand& operand, Storage storage) {
  std::get<NamedOperand>(reads(std::move(name), operand).arguments.back()).written = storage;
  return *this;
}

Launch& Launch::with(Argument argument) {
  arguments.push_back(std::move(argument));
  return *this;
}

Extent Launch::grid_over(const Layout& layout, Index run) const {
  return {ceil_div(layout.channels, lanes), ceil_div(layout.width, run), layout.images * layout.height};
}

std::vector<const NamedOperand*> Launch::operands() const {
  std::vector<const NamedOperand*> found;
  for (const Argument& argument : arguments) {
    if (const auto* operand = std::get_if<NamedOperand>(&argument)) found.push_back(operand);
  }
  return found;
}

}  // namespace netc::opencl
