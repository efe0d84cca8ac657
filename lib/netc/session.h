#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "netc/device.h"
#include "netc/layer_times.h"
#include "netc/model.h"
#include "runtime/runner.h"

namespace netc {

using SessionOptions = DeviceOptions;

// A model on a device, ready to run at any input size. One thread at a time may use it.
class Session {
 public:
  explicit Session(Model model, const SessionOptions& options = {});

  // Another that may run at the same time on another thread, and shares the weights, packed ones included.
  // Nothing on a device where that would gain nothing.
  std::optional<Session> sibling() const;

  // For people, such as "cpu (AVX2, 4 threads)".
  std::string device() const { return backend_->description(); }
  std::optional<Builds> builds() const { return backend_->builds(); }
  const std::shared_ptr<Backend>& backend() const { return backend_; }
  const std::vector<InputInfo>& inputs() const { return inputs_; }
  const std::vector<OutputInfo>& outputs() const { return outputs_; }

  // Plans ahead for a shape for each input, so that the first run does not have to. Throws if they do not fit the net.
  void prepare(std::span<const Shape> shapes);

  // Takes a tensor for each input; one that is not needed may be shape-only. Gives one for each output, and these
  // stay valid until the next run.
  std::span<const Tensor> run(std::span<const Tensor> inputs);

  // Each layer's time, from its kernels' medians over so many runs.
  std::vector<LayerTime> profile(std::span<const Tensor> inputs, int runs);

 private:
  Session(const Session& other, std::shared_ptr<Backend> backend);
  void check_count(std::size_t count) const;
  void check_inputs(std::span<const Tensor> inputs) const;

  std::vector<InputInfo> inputs_;
  std::vector<OutputInfo> outputs_;
  std::vector<SourceLayer> layers_;
  std::shared_ptr<Backend> backend_;
  Runner runner_;
};

}  // namespace netc
