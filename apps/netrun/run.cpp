#include "run.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/console.h"
#include "files.h"
#include "netc/session.h"
#include "netc/tensor_files.h"
#include "netc/timing.h"
#include "report.h"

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

// Plans for the files' shapes. An input that is not needed stays at its declared shape, whatever was given.
std::vector<Tensor> prepare_from_files(Session& session, const Paths& paths) {
  std::vector<Tensor> tensors;
  std::vector<Shape> shapes;
  std::vector<std::string> resized;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const InputInfo& input = session.inputs()[i];
    if (input.needed && paths[i].empty()) {
      fail(ErrorKind::kInput,
           "no file was given for the input '{}' ({}); give a .npy or .bin file for each input, or for none of them "
           "and --repeat or --profile to time the net on random values",
           input.name, to_string(input.shape));
    }
    tensors.push_back(input.needed ? read_input(paths[i], input) : Tensor::shape_only(input.shape));
    shapes.push_back(tensors.back().shape());
    if (shapes.back() != input.shape) resized.push_back(paths[i]);
  }
  within({fmt::format("{}", fmt::join(resized, ", "))}, [&] { session.prepare(shapes); });
  return tensors;
}

// Plans first, so that a size past the memory is refused before any time goes into filling it.
std::vector<Tensor> prepare_random(Session& session) {
  session.prepare(declared_shapes(session.inputs()));
  std::vector<Tensor> tensors;
  for (const InputInfo& input : session.inputs()) {
    tensors.push_back(input.needed ? random_input(input, tensors.size()) : Tensor::shape_only(input.shape));
  }
  return tensors;
}

}  // namespace

void run(const Arguments& arguments) {
  const SessionOptions session_options{.device = parse_device(arguments.device), .threads = arguments.threads};
  check_precision(arguments.precision);

  const Stopwatch loading;
  const std::size_t model_files = count_model_files(arguments.files);
  Model model = Model::load(choose_model(std::span(arguments.files).first(model_files)), arguments.options);
  Paths sources = model.sources();
  Session session(std::move(model), session_options);

  const Paths paths =
      assign_inputs(session.inputs(), std::span(arguments.files).subspan(model_files), arguments.named_inputs);
  sources.insert(sources.end(), paths.begin(), paths.end());
  Report report{.device = session.device(),
                .timed = arguments.wants_timing(),
                .warmup = arguments.warmup.value_or(arguments.wants_timing() ? 1 : 0),
                .repeat = arguments.repeat.value_or(1)};
  report.random_input = report.timed && std::ranges::all_of(paths, &std::filesystem::path::empty) &&
                        std::ranges::any_of(session.inputs(), &InputInfo::needed);
  const std::vector<Tensor> inputs = report.random_input ? prepare_random(session) : prepare_from_files(session, paths);
  if (report.random_input) log_note("no input was given, so the net runs on seeded random values");
  report.load_ms = loading.elapsed_ms();

  for (int i = 0; i < report.warmup; ++i) session.run(inputs);
  std::span<const Tensor> outputs;
  std::vector<double> samples(report.repeat);
  for (double& sample : samples) {
    const Stopwatch running;
    outputs = session.run(inputs);
    sample = running.elapsed_ms();
  }
  report.latency_ms = summarize_times(std::move(samples));

  for (std::size_t i = 0; i < outputs.size(); ++i)
    report.outputs.push_back(summarize(session.outputs()[i], outputs[i]));
  if (!arguments.output_dir.empty()) {
    report.files = write_outputs(arguments.output_dir, session.outputs(), outputs, sources);
  }
  if (arguments.profile) report.layers = session.profile(inputs, std::min(report.repeat, kMaxProfiledRuns));
  print(arguments.json ? report_json(report) : report_text(report));
}

}  // namespace netc::app
