#include "netc/session.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "api/engine.h"
#include "api/layer_times.h"
#include "api/model_data.h"
#include "api/recurrent_state.h"

namespace netc {
namespace {

void check_input_count(const std::vector<InputInfo>& ports, std::size_t count) {
  if (count != ports.size()) {
    fail(ErrorKind::kInput, "got {} inputs, but the net has {}: {}", count, ports.size(), list_names(ports));
  }
}

// An input that is not needed stays at its declared shape, whatever was given. Only then is `copy` used.
std::span<const Tensor> checked_inputs(const std::vector<InputInfo>& ports, const std::vector<Tensor>& inputs,
                                       std::vector<Tensor>& copy) {
  check_input_count(ports, inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!ports[i].needed) {
      if (copy.empty()) copy = inputs;
      copy[i] = Tensor::shape_only(ports[i].shape);
    } else if (!inputs[i].has_values()) {
      fail(ErrorKind::kInput, "the input '{}' has no values", ports[i].name);
    }
  }
  return copy.empty() ? inputs : copy;
}

// A layer that refuses its shapes does so because of the inputs, if those are not the declared ones.
std::vector<Shape> output_shapes_at(const Model& model, const std::vector<Shape>& shapes) {
  const Graph& graph = internals(model).graph();
  try {
    const std::vector<Shape> all = shapes_at(graph, shapes);
    std::vector<Shape> outputs(graph.outputs.size());
    std::ranges::transform(graph.outputs, outputs.begin(), [&](const Port& port) { return all[port.value]; });
    return outputs;
  } catch (const Error& error) {
    std::vector<std::string> changes;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      const InputInfo& port = model.inputs()[i];
      if (shapes[i] == port.shape) continue;
      changes.push_back(
          fmt::format("'{}' as {} where it declares {}", port.name, to_string(shapes[i]), to_string(port.shape)));
    }
    if (changes.empty() || error.kind() != ErrorKind::kModel) throw;
    fail(ErrorKind::kInput, "the net cannot take {}: {}", fmt::join(changes, ", and "), error.what());
  }
}

// Lets `work` run the inputs, and says so if they are why it failed.
template <class Work>
auto blaming_shapes(const Model& model, std::span<const Tensor> inputs, const Work& work) {
  try {
    return work();
  } catch (const Error&) {
    output_shapes_at(model, shapes_of(inputs));
    throw;
  }
}

}  // namespace

Session::Session(Model model, const SessionOptions& options)
    : model_(std::move(model)), engine_(Engine::of(model_, options)), threads_(options.threads) {
  const std::shared_ptr<Backend> backend = Engine::backend_of(*this);
  device_ = backend->description(threads_);
  precision_ = backend->precision();
  if (std::ranges::any_of(internals(model_).graph().nodes, carries_state)) state_ = std::make_shared<RecurrentState>();
}

std::vector<Shape> Session::prepare(const std::vector<Shape>& shapes) const {
  const std::vector<InputInfo>& ports = model_.inputs();
  check_input_count(ports, shapes.size());
  std::vector<Shape> used = shapes;
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (!ports[i].needed) used[i] = ports[i].shape;
  }
  std::vector<Shape> outputs = output_shapes_at(model_, used);
  Engine::Use(*engine_).runner().prepare(used, threads_);
  return outputs;
}

std::vector<Tensor> Session::run(const std::vector<Tensor>& inputs,
                                 const std::vector<std::span<float>>& buffers) const {
  std::vector<Tensor> copy;
  const std::span<const Tensor> used = checked_inputs(model_.inputs(), inputs, copy);
  if (!buffers.empty() && buffers.size() != model_.outputs().size()) {
    fail(ErrorKind::kInput, "got {} buffers, but the net has {} outputs: {}", buffers.size(), model_.outputs().size(),
         list_names(model_.outputs()));
  }
  std::optional<RecurrentState::Run> recurrence;
  if (state_) recurrence.emplace(*state_);
  std::vector<Tensor> outputs =
      blaming_shapes(model_, used, [&] { return Engine::Use(*engine_).runner().deliver(used, buffers, threads_); });
  if (recurrence) recurrence->commit();
  return outputs;
}

void Session::reset_state() const {
  if (state_) state_->reset();
}

std::vector<LayerTime> Session::profile(const std::vector<Tensor>& inputs, int runs,
                                        const std::function<void()>& after_run) const {
  if (runs < 1) fail(ErrorKind::kUsage, "a profile takes at least one run, not {}", runs);
  std::vector<Tensor> copy;
  const std::span<const Tensor> used = checked_inputs(model_.inputs(), inputs, copy);
  std::optional<RecurrentState::Run> recurrence;
  if (state_) recurrence.emplace(*state_);
  const Engine::Use use(*engine_);
  const int threads = use.runner().backend()->threads_for(threads_);  // The same plan for all runs.
  const Profile rows = median_profile(runs, [&](Profile& each) {
    blaming_shapes(model_, used, [&] { use.runner().time(used, each, threads); });
    if (after_run) after_run();
  });
  return times_by_layer(rows, model_.layers());
}

}  // namespace netc
