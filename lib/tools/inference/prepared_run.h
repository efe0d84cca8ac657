#pragma once

#include <optional>
#include <vector>

#include "api/layer_times.h"
#include "inference/input_files.h"
#include "runtime/backend.h"

namespace netc {

// A session that is planned for one set of inputs, with room for its outputs so that no run has to find any.
class PreparedRun {
 public:
  PreparedRun(const Model& model, const SessionOptions& options, const InputFiles& files);
  PreparedRun(const Model& model, const SessionOptions& options, std::vector<Tensor> inputs);

  // Each run starts its recurrent layers from zero, so that the outputs do not depend on how often it is timed.
  TimeSummary time(int warmup, int repeat);

  const Session& session() const { return session_; }
  const std::vector<Tensor>& inputs() const { return inputs_; }
  // Of the last run.
  const std::vector<Tensor>& outputs() const { return outputs_; }
  std::optional<Builds> builds() const;

 private:
  Session session_;
  std::vector<Tensor> room_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
};

}  // namespace netc
