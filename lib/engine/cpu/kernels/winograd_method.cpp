#include "cpu/kernels/winograd_method.h"

namespace netc::cpu {
namespace {

Index weight_bytes(const Convolution& conv, WinogradForm form, const Machine& machine) {
  return Index{form.span} * form.span * conv.groups * weight_depth(conv, form) *
         machine.whole_vectors(conv.group_outputs()) * kFloatBytes;
}

std::vector<float> recurrence_for(int span, int planes) {
  std::vector<double> polynomial{1};  // With the planes' points as its roots, and the highest power first.
  for (int plane = 0; plane < std::min(planes, span - 1); ++plane) {
    const double root = plane == 0 ? 0 : winograd_point(span, (plane - 1) / 2) * (plane % 2 == 1 ? 1 : -1);
    polynomial.push_back(0);
    for (int i = plane + 1; i > 0; --i) polynomial[i] -= root * polynomial[i - 1];
  }
  std::vector<float> recurrence(span);
  for (Index i = 1; i < std::ssize(polynomial); ++i) recurrence[span - i] = static_cast<float>(-polynomial[i]);
  return recurrence;
}

}  // namespace

PatchAxis::PatchAxis(const WindowAxis& reach, Index size, int span)
    : span_(span),
      starts_(patch_starts(size, span + 1 - reach.taps, reach.dilation)),
      first_short_(size - (span - reach.taps) * reach.dilation),
      short_patches_(starts_.end() - std::ranges::lower_bound(starts_, first_short_)),
      short_planes_(span) {
  if (short_patches_ == 0) return;
  const Index most_outputs = ceil_div(size - *(starts_.end() - short_patches_), reach.dilation);
  short_planes_ = static_cast<int>(most_outputs + reach.taps - 1);
  recurrence_ = recurrence_for(span, short_planes_);
}

// The largest patch magnifies rounding most, so its segments are shorter, which makes them finer.
Segments plane_segments(const Convolution& conv, int span) {
  return Segments(conv.group_inputs(), simd::kMostSegmentValues / (span == kWinogradSpans.back() ? 2 : 1));
}

Index input_depth(const Convolution& conv, WinogradForm form, const Machine& machine) {
  return form.type == NumberType::kFp32 ? machine.whole_vectors(conv.group_inputs()) : weight_depth(conv, form);
}

Index weight_depth(const Convolution& conv, WinogradForm form) {
  return form.type == NumberType::kFp32 ? conv.group_inputs() : plane_segments(conv, form.span).all_words();
}

PatchBlocks choose_patch_blocks(const Convolution& conv, WinogradForm form, const Machine& machine) {
  const Index bytes = weight_bytes(conv, form, machine);
  const Index panel_width = std::min(machine.vectors(conv.group_outputs()), machine.strip_vectors) * machine.lanes;
  const Index patch_bytes =
      Index{form.span} * form.span * (input_depth(conv, form, machine) + panel_width) * kFloatBytes;
  const Index least = bytes > 4 * machine.l2_bytes ? 64 : bytes > machine.l2_bytes / 2 ? 32 : 16;
  const Index wanted = std::max(std::min<Index>(machine.l2_bytes / 2 / patch_bytes, 48), least);
  const Index spare = form.type == NumberType::kFp32 ? 1 : 3;  // Patches' room to pad the planes, and to quantize from.
  return {least, std::min(wanted, machine.workspace_bytes / patch_bytes - spare)};
}

std::optional<Estimate> estimate_winograd(const Convolution& conv, WinogradForm form, const Machine& machine) {
  const int span = form.span;
  const Index kernel = conv.y.taps;
  if (kernel != conv.x.taps || kernel < 3 || kernel >= span || conv.y.stride != 1 || conv.x.stride != 1) return {};
  constexpr Index kFewestPatches = 6;
  constexpr Index kMostWeightBytes = Index{1} << 30;
  const Index bytes = weight_bytes(conv, form, machine);
  if (choose_patch_blocks(conv, form, machine).patches < kFewestPatches || bytes > kMostWeightBytes) return {};
  const Index products = conv.output.images * PatchAxis(conv.y, conv.output.height, span).all_planes() *
                         PatchAxis(conv.x, conv.output.width, span).all_planes();
  const Index planes = Index{span} * span;
  const Index input_vectors = conv.groups * machine.vectors(conv.group_inputs());
  const Index output_vectors = conv.groups * machine.vectors(conv.group_outputs());
  const double transform = 2 + 0.22 * span;  // Cycles for one vector of one plane.
  const Segments segments = plane_segments(conv, span);
  const bool is_int16 = form.type == NumberType::kInt16;
  const double transforms = transform * static_cast<double>(products * (input_vectors + output_vectors + conv.groups)) +
                            (is_int16 ? static_cast<double>(products * conv.groups) *
                                            segments.quantizing_cycles(conv.group_outputs(), machine)
                                      : 0);
  constexpr double kCallCycles = 60;
  const Index vectors = machine.vectors(conv.group_outputs());
  const double product = is_int16 ? segments.multiplying_cycles(conv.group_outputs(), machine)
                                  : static_cast<double>((conv.group_inputs() + 3) * vectors) / 2;
  const double multiplying = static_cast<double>(conv.groups) *
                             (static_cast<double>(products) * product + kCallCycles * static_cast<double>(planes));
  return Estimate{multiplying + transforms, bytes, transforms};
}

}  // namespace netc::cpu
