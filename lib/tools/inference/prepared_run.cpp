#include "inference/prepared_run.h"

#include "api/engine.h"

namespace netc {

PreparedRun::PreparedRun(const Model& model, const SessionOptions& options, const InputFiles& files)
    : session_(model, options) {
  for (const Shape& shape : files.plan(session_)) room_.push_back(Tensor::filled(shape, 0));
  inputs_ = files.load();
}

PreparedRun::PreparedRun(const Model& model, const SessionOptions& options, std::vector<Tensor> inputs)
    : session_(model, options), inputs_(std::move(inputs)) {
  for (const Shape& shape : session_.prepare(shapes_of(inputs_))) room_.push_back(Tensor::filled(shape, 0));
}

TimeSummary PreparedRun::time(int warmup, int repeat) {
  std::vector<std::span<float>> buffers = map_each(room_, [&](Tensor& room) { return room.writable(); });
  return time_runs(warmup, repeat, [&] {
    session_.reset_state();
    outputs_ = session_.run(inputs_, buffers);
  });
}

std::optional<Builds> PreparedRun::builds() const { return Engine::backend_of(session_)->builds(); }

}  // namespace netc
