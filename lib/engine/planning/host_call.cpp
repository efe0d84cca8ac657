#include "planning/host_call.h"

#include "reference/custom.h"
#include "reference/evaluate.h"

namespace netc {

Routine custom_routine(const op::Custom& op, const std::vector<Shape>& shapes) {
  return [op, shapes](std::span<const Tensor> inputs, std::span<float* const> starts, const Team&) {
    std::vector<Tensor> outputs;
    outputs.reserve(shapes.size());
    for (std::size_t i = 0; i < shapes.size(); ++i) outputs.push_back(Tensor::view(shapes[i], starts[i]));
    reference::run_custom(op, inputs, outputs);
    return std::vector<Tensor>();
  };
}

std::vector<BufferId> HostCall::buffers() const {
  std::vector<BufferId> used;
  for (const std::optional<View>& input : inputs) {
    if (input) used.push_back(input->buffer);
  }
  for (const View& output : outputs) used.push_back(output.buffer);
  return used;
}

void HostCall::run(const std::function<float*(BufferId)>& address, std::span<const View> places,
                   std::span<Tensor> results, const Team& team) const {
  const auto start_of = [&](const View& plain) { return address(plain.buffer) + plain.offset; };
  std::vector<Tensor> arguments;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::optional<View>& input = inputs[i];
    arguments.push_back(input ? Tensor::view(shapes[i], start_of(*input)) : Tensor::shape_only(shapes[i]));
  }
  std::vector<float*> starts(outputs.size());
  std::ranges::transform(outputs, starts.begin(), start_of);
  const std::vector<Tensor> made =
      within(location, [&] { return routine ? routine(arguments, starts, team) : reference::evaluate(op, arguments); });
  for (std::size_t i = 0; i < made.size(); ++i) {
    std::ranges::copy(made[i].values(), starts[i]);
    if (!has_counted_outputs(op)) continue;
    for (std::size_t place = 0; place < places.size(); ++place) {
      if (places[place].same_place(outputs[i])) results[place] = Tensor::view(made[i].shape(), starts[i]);
    }
  }
}

}  // namespace netc
