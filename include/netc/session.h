#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "netc/model.h"

namespace netc {

struct KernelTime {
  std::string name;
  double ms = 0;
};

// The work done for one of the user's layers.
struct LayerTime {
  std::string name;
  std::string type;
  std::vector<std::string> fused;   // The other layers that the same kernels compute.
  std::vector<KernelTime> kernels;  // Several if, say, its input is padded first.
  Shape shape;                      // Of the last kernel's first output.
  Index multiply_adds = 0;
  double ms = 0;
};

class Engine;
class RecurrentState;

// A model on a device, ready to run at any input size. Any number of threads may use one at once, or each make its own:
// the sessions of a model on one device share its weights, packed ones included.
class NETC_API Session {
 public:
  explicit Session(Model model, const SessionOptions& options = {});

  const Model& model() const { return model_; }
  // For people, such as "cpu (AVX2, 4 threads)".
  const std::string& device() const { return device_; }
  // The one in effect. kFast becomes kFp16 on OpenCL, and kFp32 on a device that has nothing quicker.
  Precision precision() const { return precision_; }

  // Plans ahead for a shape for each input, so that the first run does not have to. Throws if they do not fit the net.
  // Gives the outputs' shapes, which for detections are the most that there can be.
  std::vector<Shape> prepare(const std::vector<Shape>& shapes) const;

  // Takes a tensor for each of the model's inputs, and reads it where it lies. One that is not needed may be Tensor().
  // Gives a tensor for each output, which the caller may keep. With `buffers`, one for each output, the results are
  // written there, and the tensors are views of them.
  // An LSTM or RNN whose first marker is not 0 carries on from the calling thread's last run of this session.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs, const std::vector<std::span<float>>& buffers = {}) const;

  // The calling thread's next run starts its recurrent layers from zero, as its first does.
  void reset_state() const;

  // Each layer's time, from its kernels' medians over so many runs. It leaves the recurrent layers' state as it is.
  // `after_run` may throw to end it early.
  std::vector<LayerTime> profile(const std::vector<Tensor>& inputs, int runs = 10,
                                 const std::function<void()>& after_run = {}) const;

 private:
  friend class Engine;

  Model model_;
  std::shared_ptr<Engine> engine_;
  std::shared_ptr<const RecurrentState> state_;  // Null unless the net has any.
  int threads_;
  std::string device_;
  Precision precision_{};
};

}  // namespace netc
