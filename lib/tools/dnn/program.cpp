#include "dnn/program.h"

#include <algorithm>
#include <numeric>

#include "api/engine.h"
#include "dnn/arrays.h"
#include "graph/ports.h"

namespace netc::dnn_core {
namespace {

enum Target { kOpenCl = 1, kOpenClFp16 = 2, kCuda = 6, kCudaFp16 = 7, kCpuFp16 = 10 };

SessionOptions options_for(const Settings& settings) {
  SessionOptions options{.threads = settings.threads, .winograd = settings.winograd};
  const int target = settings.target;
  if (target == kOpenCl || target == kOpenClFp16 || target == kCuda || target == kCudaFp16)
    options.device = Device::kGpu;
  if (target == kOpenClFp16 || target == kCudaFp16) options.precision = Precision::kFp16;
  if (target == kCpuFp16) options.precision = Precision::kFast;
  return options;
}

// Leaves the options that it took.
Session open_or_take_cpu(const Model& model, SessionOptions& options, Names& notes) {
  try {
    return Session(model, options);
  } catch (const Error& error) {
    if (options.device == Device::kCpu || error.kind() != ErrorKind::kDevice) throw;
    const auto as_target = [](const OptionUse&) { return std::string("the target"); };
    notes.push_back("the net runs on the CPU, as it would in OpenCV: " + error.diagnostic().describe(as_target));
  }
  options = {.threads = options.threads, .winograd = options.winograd};
  return Session(model, options);
}

SessionOptions with_threads(SessionOptions options, int threads) {
  options.threads = threads;
  return options;
}

}  // namespace

Program::Program(const Model& model, const Layers& layers, const std::vector<Top>& tops, const Settings& settings,
                 const RecurrentState& state, Names& notes)
    : options_(options_for(settings)), session_(open_or_take_cpu(model, options_, notes)) {
  Engine::share_state(session_, state);
  for (const InputInfo& input : model.inputs())
    positions_.push_back(std::ranges::find(layers.inputs, input.name) - layers.inputs.begin());
  const Names& values = model.options().outputs;
  for (const Top& top : tops) results_.emplace_back(std::ranges::find(values, top.value) - values.begin(), *top.writer);
}

Program::Program(const Program& other, int threads, const RecurrentState& state)
    : options_(with_threads(other.options_, threads)),
      session_(other.session_.model(), options_),
      positions_(other.positions_),
      results_(other.results_) {
  Engine::share_state(session_, state);
}

std::vector<Tensor> Program::arguments(const std::vector<Array>& inputs) const {
  std::vector<Tensor> tensors(positions_.size());
  std::ranges::transform(positions_, tensors.begin(),
                         [&](std::size_t i) { return i < inputs.size() ? to_tensor(inputs[i]) : Tensor(); });
  return tensors;
}

std::vector<Array> Program::run(const std::vector<Array>& inputs, bool heads_suppress) const {
  const std::vector<Tensor> outputs = session_.run(arguments(inputs));
  const Index images = inputs.empty() || inputs[0].shape.empty() ? 1 : inputs[0].shape[0];
  std::vector<Array> arrays;
  arrays.reserve(results_.size());
  for (const auto& [output, form] : results_)
    arrays.push_back(to_array(form.apply(outputs[output], images, heads_suppress)));
  return arrays;
}

std::vector<double> Program::shares(const Layers& layers, const std::vector<Array>& inputs) const {
  const std::vector<Tensor> tensors = arguments(inputs);
  const std::scoped_lock lock(measuring_);
  if (!shares_.empty() && measured_at_ == shapes_of(tensors)) return shares_;
  std::vector<double> times(layers.listed.size());
  for (const LayerTime& layer : session_.profile(tensors, 1)) times[layers.id_of_source(layer.name)] += layer.ms;
  times.erase(times.begin());
  const double total = std::accumulate(times.begin(), times.end(), 0.0);
  for (double& time : times) time /= total > 0 ? total : 1;
  measured_at_ = shapes_of(tensors);
  return shares_ = times;
}

}  // namespace netc::dnn_core
