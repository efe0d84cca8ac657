#include "compare/precisions.h"

#include "inference/prepared_run.h"

namespace netc {
namespace {

// Over all samples, unless the number of runs is given.
constexpr Index kLeastTurns = 20;
constexpr double kLeastMs = 250;

// One of the two precisions, with its times so far.
class Contender {
 public:
  Contender(const Model& model, const SessionOptions& options) : options_(options), session_(model, options) {}

  void take(const std::vector<Tensor>& inputs) {
    run_.emplace(session_.model(), options_, inputs);
    times_ms_.emplace_back();
  }

  // The untimed run brings back into the caches what the other contender has pushed out.
  double time_one_run() { return times_ms_.back().emplace_back(run_->time(1, 1).median); }

  const std::vector<Tensor>& outputs() const { return run_->outputs(); }

  PrecisionTime result() const {
    double total_ms = 0;
    for (const std::vector<double>& times : times_ms_) total_ms += summarize_times(times).median;
    return {session_.device(), session_.precision(), total_ms / static_cast<double>(times_ms_.size())};
  }

 private:
  SessionOptions options_;
  Session session_;  // Keeps the plans and the packed weights from one sample to the next.
  std::optional<PreparedRun> run_;
  std::vector<std::vector<double>> times_ms_;  // By sample.
};

}  // namespace

PrecisionComparison compare_precisions(const Model& model, const Samples& samples, const PrecisionOptions& options) {
  SessionOptions in_fp32 = options.device;
  in_fp32.precision = Precision::kFp32;
  Contender fp32(model, in_fp32);
  Contender lower(model, options.device);
  PrecisionComparison comparison;
  for (OutputChange& change : output_changes_of(model)) {
    change.threshold = options.threshold;
    change.ranks_values = true;
    comparison.outputs.push_back({change});
  }

  const Index count = samples.size();
  const Index least_turns = options.repeat.value_or(ceil_div(kLeastTurns, count));
  const double least_ms = options.repeat ? 0 : kLeastMs / static_cast<double>(count);
  for (Index sample = 0; sample < count; ++sample) {
    const std::vector<Tensor> inputs = samples.load(sample);
    within({samples.name(sample)}, [&] {
      fp32.take(inputs);
      lower.take(inputs);
      // They take turns, and turns at going first, so that a busy spell of the machine slows both.
      double spent_ms = 0;
      for (Index turn = 0; turn < least_turns || spent_ms < least_ms; ++turn) {
        const bool fp32_leads = comparison.timed_runs++ % 2 == 0;
        spent_ms += (fp32_leads ? fp32 : lower).time_one_run();
        spent_ms += (fp32_leads ? lower : fp32).time_one_run();
      }
    });
    require_comparable(fp32.outputs(), samples.name(sample));
    for (std::size_t i = 0; i < comparison.outputs.size(); ++i) {
      PrecisionChange& change = comparison.outputs[i];
      const Index changed_before = change.changed_predictions();
      change.add(lower.outputs()[i], fp32.outputs()[i]);
      if (change.changed_predictions() > changed_before) change.changed_samples.push_back(sample);
    }
    options.on_progress(sample + 1);
  }
  comparison.fp32 = fp32.result();
  comparison.lower = lower.result();
  return comparison;
}

}  // namespace netc
