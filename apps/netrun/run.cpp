#include "run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/console.h"
#include "files.h"
#include "netc/session.h"
#include "netc/tensor_files.h"
#include "netc/timing.h"
#include "report.h"
#include "runtime/stopwatch.h"

namespace netc::app {
namespace {

// Bounds the memory of the samples. More would not move a median.
constexpr int kMaxProfiledRuns = 10'000;

ModelFiles choose_model(std::span<const std::filesystem::path> named) {
  if (!named.empty()) return name_model(named);
  ModelFiles files{.netc = only_netc_file()};
  log_note("running " + files.netc.native());
  return files;
}

// Comes before the values are read or made, so that a size past the memory at hand is refused at once.
// An input that is not needed stays at its declared shape, whatever was given.
void plan_for(Session& session, const Paths& paths) {
  std::vector<Shape> shapes = declared_shapes(session.inputs());
  std::vector<std::string> resized;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const InputInfo& input = session.inputs()[i];
    if (input.needed && !paths[i].empty()) shapes[i] = input_shape(paths[i], input);
    if (shapes[i] != input.shape) resized.push_back(paths[i]);
  }
  within({fmt::format("{}", fmt::join(resized, ", "))}, [&] { session.prepare(shapes); });
}

void require_files(const std::vector<InputInfo>& inputs, const Paths& paths) {
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (!inputs[i].needed || !paths[i].empty()) continue;
    fail(ErrorKind::kInput,
         "no file was given for the input '{}' ({}); give a .npy or .bin file for each input, or give none and use "
         "--repeat or --profile to time the net on random values",
         inputs[i].name, to_string(inputs[i].shape));
  }
}

std::vector<Tensor> make_inputs(const std::vector<InputInfo>& inputs, const Paths& paths) {
  std::vector<Tensor> tensors;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (!inputs[i].needed) {
      tensors.push_back(Tensor::shape_only(inputs[i].shape));
    } else {
      tensors.push_back(paths[i].empty() ? random_input(inputs[i], i) : read_input(paths[i], inputs[i]));
    }
  }
  return tensors;
}

// A .bin file is left out, since it tells only how many values it has.
std::map<std::string, Shape> npy_shapes(const std::vector<InputInfo>& inputs, const Paths& paths) {
  std::map<std::string, Shape> shapes;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (!inputs[i].needed || paths[i].empty()) continue;
    if (const std::optional<Shape> shape = own_shape(paths[i])) shapes.emplace(inputs[i].name, *shape);
  }
  return shapes;
}

// A net that is planned for its inputs.
struct Job {
  Session session;
  std::vector<Tensor> inputs;
  Paths sources;
  bool random_input = false;
};

Job load_job(const Arguments& arguments) {
  SessionOptions session_options = arguments.device_options;
  session_options.device = parse_device(arguments.device);
  session_options.precision = parse_precision(arguments.precision);

  const std::size_t model_files =
      count_model_files(arguments.files, arguments.named_inputs.empty() && !arguments.wants_timing());
  const auto files_for = [&](const std::vector<InputInfo>& inputs) {
    return assign_inputs(inputs, std::span(arguments.files).subspan(model_files), arguments.named_inputs);
  };
  ModelOptions options = arguments.options;
  options.fallback_shapes = [&](const std::vector<InputInfo>& inputs) { return npy_shapes(inputs, files_for(inputs)); };
  Model model = Model::load(choose_model(std::span(arguments.files).first(model_files)), options);
  Paths sources = model.sources();
  Session session(std::move(model), session_options);

  const Paths paths = files_for(session.inputs());
  sources.insert(sources.end(), paths.begin(), paths.end());
  const bool random_input = arguments.wants_timing() && std::ranges::all_of(paths, &std::filesystem::path::empty) &&
                            std::ranges::any_of(session.inputs(), &InputInfo::needed);
  if (!random_input) require_files(session.inputs(), paths);
  plan_for(session, paths);
  std::vector<Tensor> inputs = make_inputs(session.inputs(), paths);
  if (random_input) log_note("no input was given, so the net runs on seeded random values");
  return {std::move(session), std::move(inputs), std::move(sources), random_input};
}

void run_job(Job& job, double load_ms, const Arguments& arguments) {
  Session& session = job.session;
  Report report{.device = session.device(),
                .timed = arguments.wants_timing(),
                .warmup = arguments.warmup.value_or(arguments.wants_timing() ? 1 : 0),
                .repeat = arguments.repeat.value_or(1),
                .random_input = job.random_input,
                .load_ms = load_ms};

  for (int i = 0; i < report.warmup; ++i) session.run(job.inputs);
  std::span<const Tensor> outputs;
  std::vector<double> samples(report.repeat);
  for (double& sample : samples) sample = 1000 * seconds_of([&] { outputs = session.run(job.inputs); });
  report.latency_ms = summarize_times(std::move(samples));

  for (std::size_t i = 0; i < outputs.size(); ++i)
    report.outputs.push_back(summarize(session.outputs()[i], outputs[i]));
  if (!arguments.output_dir.empty()) {
    report.files = write_outputs(arguments.output_dir, session.outputs(), outputs, job.sources);
  }
  if (arguments.profile) report.layers = session.profile(job.inputs, std::min(report.repeat, kMaxProfiledRuns));
  print(arguments.json ? report_json(report) : report_text(report));
}

}  // namespace

void run(const Arguments& arguments) {
  std::unique_ptr<Job> job;
  const double seconds = seconds_of([&] { job = std::make_unique<Job>(load_job(arguments)); });
  run_job(*job, 1000 * seconds, arguments);
}

}  // namespace netc::app
