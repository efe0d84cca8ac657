#include "planning/lowering.h"

namespace netc {
namespace {

bool prefers_channels_last(const View& x, const std::optional<View>& home) {
  if (x.rank() != 4) return false;
  return (x.shape[1] > 1 && x.strides[1] == 1) || (home && home->is_channels_last() && !home->is_plain());
}

}  // namespace

View repeated(const View& operand, Index axis, const Shape& shape) {
  View result{operand.buffer, operand.offset, shape, Shape(shape.size(), 0)};
  for (Index i = 0; i < operand.rank(); ++i) {
    if (operand.shape[i] > 1) result.strides[axis + i] = operand.strides[i];
  }
  return result;
}

void lower_steps(Placer& placer, const Steps& steps, const View& x, std::span<const ValueId> operands, ValueId output) {
  const bool as_pixels = prefers_channels_last(x, placer.home(output));
  const auto in_form = [&](const View& view) { return as_pixels ? placer.channels_last(view) : placer.plain(view); };
  const auto with_contiguous_channels = [&](const View& view) { return view.strides[1] <= 1 ? view : in_form(view); };
  const auto has_contiguous_rows = [&](const View& view) {
    return view.rank() > 0 && view.shape.back() > 1 && view.strides.back() == 1;
  };

  std::vector<View> views{as_pixels ? placer.channels_last_output(output) : placer.plain_output(output),
                          as_pixels                ? with_contiguous_channels(x)
                          : has_contiguous_rows(x) ? x
                                                   : in_form(x)};
  auto operand = operands.begin();
  for (const Step& step : steps) {
    if (!step.has_operand()) continue;
    const View own = placer.view(*operand);
    const View view =
        repeated(as_pixels || has_contiguous_rows(own) ? own : placer.plain(*operand), step.axis, x.shape);
    views.push_back(as_pixels ? with_contiguous_channels(view) : view);
    ++operand;
  }
  if (!as_pixels) {
    std::vector<View> merged = views;
    merge_axes(merged);
    if (merged[0].rank() > 4) {  // Operands that repeat in too many ways are written out.
      std::ranges::transform(views, merged.begin(), in_form);
      merge_axes(merged);
    }
    views = std::move(merged);
  }

  const auto as_operand = as_pixels ? as_images : as_nested;
  std::vector<Operand> inputs;
  for (const View& view : std::span(views).subspan(1)) inputs.push_back(as_operand(view));
  placer.emit_steps(steps, std::move(inputs), as_operand(views[0]));
}

bool lower(Placer& placer, const Node& node, const op::Elementwise& op) {
  const View x = placer.view(node.inputs[0]);
  op.steps.empty() ? placer.bind(node.outputs[0], x)
                   : lower_steps(placer, op.steps, x, std::span(node.inputs).subspan(1), node.outputs[0]);
  return true;
}

}  // namespace netc
