#include "netc/session.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "netc/timing.h"

namespace netc {

Session::Session(Model model, const SessionOptions& options)
    : inputs_(model.inputs()),
      outputs_(model.outputs()),
      layers_(model.layers()),
      backend_(open_device(options)),
      runner_(std::move(model).release_graph(), backend_) {}

Session::Session(const Session& other, std::shared_ptr<Backend> backend)
    : inputs_(other.inputs_),
      outputs_(other.outputs_),
      layers_(other.layers_),
      backend_(std::move(backend)),
      runner_(other.runner_, backend_) {}

std::optional<Session> Session::sibling() const {
  std::shared_ptr<Backend> backend = backend_->sibling();
  if (!backend) return std::nullopt;
  return Session(*this, std::move(backend));
}

void Session::prepare(std::span<const Shape> shapes) {
  check_count(shapes.size());
  try {
    runner_.prepare(shapes);
  } catch (const Error& error) {
    std::vector<std::string> changes;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      if (shapes[i] == inputs_[i].shape) continue;
      changes.push_back(fmt::format("'{}' as {} where it declares {}", inputs_[i].name, to_string(shapes[i]),
                                    to_string(inputs_[i].shape)));
    }
    if (changes.empty() || error.kind() != ErrorKind::kModel) throw;
    fail(ErrorKind::kInput, "the net cannot take {}: {}", fmt::join(changes, ", and "), error.what());
  }
}

std::span<const Tensor> Session::run(std::span<const Tensor> inputs) {
  check_inputs(inputs);
  return runner_.run(inputs);
}

std::vector<LayerTime> Session::profile(std::span<const Tensor> inputs, int runs) {
  check_inputs(inputs);
  Profile rows;
  std::vector<std::vector<double>> samples;  // The same inputs always take the same kernels, so the rows line up.
  for (int run = 0; run < runs; ++run) {
    rows.clear();
    runner_.run(inputs, &rows);
    samples.resize(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) samples[i].push_back(rows[i].seconds);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].seconds = summarize_times(std::move(samples[i])).median;
  return times_by_layer(rows, layers_);
}

void Session::check_count(std::size_t count) const {
  if (count != inputs_.size()) {
    fail(ErrorKind::kInput, "got {} inputs, but the net has {}: {}", count, inputs_.size(), list_names(inputs_));
  }
}

void Session::check_inputs(std::span<const Tensor> inputs) const {
  check_count(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs_[i].needed && !inputs[i].has_values()) {
      fail(ErrorKind::kInput, "the input '{}' has no values", inputs_[i].name);
    }
  }
}

}  // namespace netc
