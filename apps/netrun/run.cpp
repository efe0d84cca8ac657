#include "run.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/engine.h"
#include "api/file_kind.h"
#include "api/timing.h"
#include "base/file_set.h"
#include "base/user_cache.h"
#include "benchmark.h"
#include "benchmark/choices.h"
#include "common/console.h"
#include "common/result_files.h"
#include "files.h"
#include "image/picture_file.h"
#include "inputs.h"
#include "jobs/annotate.h"
#include "jobs/sources.h"
#include "netc/session.h"
#include "report.h"
#include "runtime/stopwatch.h"
#include "streams.h"
#include "top_diffs.h"

namespace netc::app {
namespace {

namespace fs = std::filesystem;

// Bounds the memory of the samples. More would not move a median.
constexpr int kMaxProfiledRuns = 10'000;
constexpr int kBenchmarkRuns = 10;
constexpr std::string_view kRandomInputNote = "no input was given, so the net runs on seeded random values";

ModelFiles choose_model(std::span<const fs::path> named) {
  if (!named.empty()) return name_model(named);
  ModelFiles files{.net = only_netc_file()};
  log_note("running " + files.net.native());
  return files;
}

// Several pictures are one run if the net has an input for each.
bool are_many(const Paths& given, const std::vector<InputInfo>& inputs, const Arguments& arguments) {
  const auto is_picture = [](const fs::path& path) { return kind_by_name(path) == FileKind::kPicture; };
  return !arguments.results.empty() || std::ranges::any_of(given, holds_many_pictures) ||
         (std::ranges::count(inputs, true, &InputInfo::needed) == 1 && given.size() > 1 &&
          std::ranges::all_of(given, is_picture));
}

Model open_model(std::span<const fs::path> files, const Paths& given, const Arguments& arguments) {
  ModelOptions options = arguments.options;
  ModelFiles chosen = choose_model(files);
  if (!arguments.top_diffs.empty()) {
    if (format_of(chosen).is_converted) {
      throw Error(ErrorKind::kModel,
                  "--top-diff needs each layer's own weights, and this file is converted; give the prototxt and "
                  "caffemodel instead",
                  {chosen.net});
    }
    options.fuse = false;  // The two passes are fused together.
  }
  if (arguments.wants_benchmark() && !format_of(chosen).is_converted) options.fuse = false;
  LoadHints hints;
  // A copy would slow one run's start. A long job takes one, and so outlives whatever happens to the file.
  hints.in_place = !arguments.video && !are_many(given, {{.needed = true}}, arguments);
  std::string advice;
  hints.fallback_shapes = [&](const std::vector<InputInfo>& inputs) {
    std::map<std::string, Shape> shapes;
    if (are_many(given, inputs, arguments)) return shapes;
    const Paths paths = assign_inputs(inputs, given, arguments.named_inputs);
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (!inputs[i].needed || paths[i].empty()) continue;
      const auto shape = suggested_shape(paths[i], inputs[i], arguments.layout, options.pictures.color);
      if (!shape) continue;
      shapes.emplace(inputs[i].name, *shape);
      if (kind_of(paths[i]) != FileKind::kPicture) continue;
      advice =
          fmt::format(" ('{}' declares no size, and so took the picture's: {})", inputs[i].name, to_string(*shape));
    }
    return shapes;
  };
  try {
    return load_model(std::move(chosen), options, hints);
  } catch (const Error& error) {
    throw Error(error.kind(), error.diagnostic().message(as_flag) + advice, error.location());
  }
}

// An option that would be passed over in silence is refused.
void refuse_options(std::string_view reason, std::initializer_list<std::pair<std::string_view, bool>> options) {
  for (const auto& [name, is_given] : options) {
    if (is_given) fail(ErrorKind::kUsage, "{} {}", name, reason);
  }
}

void refuse_options_of_one_run(const Arguments& arguments) {
  refuse_options("applies to a single run, not to many pictures or a video",
                 {{"-i", !arguments.named_inputs.empty()},
                  {"--output-dir", !arguments.output_dir.empty()},
                  {"--draw", !arguments.draw.empty()},
                  {"--top-diff", !arguments.top_diffs.empty()},
                  {"timing or profiling", arguments.wants_timing()},
                  {"checking or dumping blobs", arguments.proof.any()}});
}

void require_extension(std::string_view option, const fs::path& path, std::string_view extension) {
  if (path.empty() || is_standard_output(path) || lower_extension(path) == extension) return;
  fail(ErrorKind::kUsage, "{} takes a name that ends in {}, but got '{}'", option, extension, path.native());
}

void check_files_to_write(const Arguments& arguments, const Paths& sources) {
  require_extension("--draw", arguments.draw, ".png");
  require_extension("--roofline", arguments.roofline, ".svg");
  ResultFiles results(sources, arguments.json);
  results.claim(arguments.draw, ".png");
  results.claim(arguments.roofline, ".svg");
  results.claim(arguments.trace, ".json");
  results.claim(arguments.profile_csv, ".csv");
}

void refuse_options_of_folders(const Arguments& arguments) {
  refuse_options("applies to a folder or a list of pictures",
                 {{"--batch", arguments.batch > 0}, {"--root", !arguments.root.empty()}});
}

InputFiles open_inputs(const Model& model, const Paths& given, const Arguments& arguments) {
  refuse_options_of_folders(arguments);
  InputFiles files(model, assign_inputs(model.inputs(), given, arguments.named_inputs), arguments.layout);
  if (files.preprocessor() == nullptr) {
    refuse_options("applies to pictures, and none was given; tensors are fed as they are",
                   {{"preprocessing (--mean, --scale, --color, --resize)", preprocesses(arguments.options.pictures)},
                    {"--draw", !arguments.draw.empty()}});
  }
  return files;
}

Paths sources_of(const Model& model, const InputFiles& files) {
  Paths sources = internals(model).sources();
  sources.insert(sources.end(), files.paths().begin(), files.paths().end());
  return sources;
}

// Throws if it does not, and an input has no file.
bool takes_random_input(const Model& model, const InputFiles& files, const Arguments& arguments) {
  const bool random_input = arguments.runs_without_input() && std::ranges::all_of(files.paths(), &fs::path::empty) &&
                            std::ranges::any_of(model.inputs(), &InputInfo::needed);
  if (!random_input) files.require_all();
  return random_input;
}

// Tuning happens in the first run.
int warmup_runs(const Arguments& arguments) {
  return std::max(arguments.warmup.value_or(arguments.wants_timing() ? 1 : 0), arguments.device_options.tune ? 1 : 0);
}

void time_layers(const Model& model, const Paths& given, const DeviceOptions& device, double load_ms,
                 const Arguments& arguments) {
  refuse_options("does not go with --standalone, --layer, --roofline or --backward, which only give times",
                 {{"--output-dir", !arguments.output_dir.empty()},
                  {"--draw", !arguments.draw.empty()},
                  {"--trace", !arguments.trace.empty()},
                  {"--top-diff", !arguments.top_diffs.empty()},
                  {"checking or dumping blobs", arguments.proof.any()}});
  const InputFiles files = open_inputs(model, given, arguments);
  check_files_to_write(arguments, sources_of(model, files));
  Report report{.timed = true,
                .warmup = warmup_runs(arguments),
                .repeat = std::min(arguments.repeat.value_or(kBenchmarkRuns), kMaxProfiledRuns),
                .random_input = takes_random_input(model, files, arguments),
                .load_ms = load_ms,
                .pictures = files.pictures()};
  if (report.random_input) log_note(kRandomInputNote);
  run_benchmark(model, files.load(), device, arguments, report);
  print(arguments.json ? report_json(report) : report_text(report));
}

// A net that is planned for its inputs.
struct Job {
  InputFiles files;
  SummaryOptions summary;
  Paths sources;
  bool random_input = false;
  std::optional<Prover> prover;
  std::optional<TopDiffs> top_diffs;
  Session session;
  std::vector<Tensor> inputs;
  std::vector<Tensor> room;  // For the outputs, so that no run has to find any.
};

Job load_job(const Model& model, const Paths& given, const DeviceOptions& device, const Arguments& arguments) {
  InputFiles files = open_inputs(model, given, arguments);
  Paths sources = sources_of(model, files);
  std::optional<TopDiffs> top_diffs;
  if (!arguments.top_diffs.empty()) {
    refuse_options("does not go with --top-diff",
                   {{"--draw", !arguments.draw.empty()}, {"checking or dumping blobs", arguments.proof.any()}});
    std::ranges::copy(top_diffs.emplace(model, arguments.top_diffs).paths(), std::back_inserter(sources));
  }
  std::optional<Prover> prover;
  if (arguments.proof.any())
    std::ranges::copy(prover.emplace(model, arguments.proof, device).files(), std::back_inserter(sources));
  check_files_to_write(arguments, sources);
  const bool random_input = takes_random_input(model, files, arguments);
  SummaryOptions summary = arguments.summary;
  summary.labels = model.labels();

  // A backward pass is made for the sizes of its inputs.
  std::vector<Tensor> inputs = top_diffs ? files.load() : std::vector<Tensor>();
  Session session(top_diffs ? top_diffs->with_backward_pass(inputs, arguments.layout, arguments.options.fuse) : model,
                  device);
  Job job{std::move(files),  std::move(summary),   std::move(sources), random_input,
          std::move(prover), std::move(top_diffs), std::move(session), std::move(inputs)};
  for (const Shape& shape : job.top_diffs ? job.session.prepare(shapes_of(job.inputs)) : job.files.plan(job.session))
    job.room.push_back(Tensor::filled(shape, 0));
  if (!job.top_diffs) job.inputs = job.files.load();
  if (random_input) log_note(kRandomInputNote);
  std::ranges::for_each(unapplied_choices(model.layers()), log_note);
  return job;
}

// Gives the note for when the file is written.
std::string draw(const Job& job, std::span<const Tensor> outputs, const fs::path& path, FileSet& files) {
  const Drawing drawing = annotate(read_picture(job.files.pictures().front().file), *job.files.preprocessor(),
                                   job.session.model().outputs(), outputs, job.summary);
  files.add(path, encode_png(drawing.picture));
  return fmt::format("drew {} in {}", drawing.subject, path.native());
}

std::vector<LayerTime> profile(Job& job, int runs, const Arguments& arguments, FileSet& files) {
  std::vector<LayerTime> layers = job.session.profile(job.inputs, std::min(runs, kMaxProfiledRuns));
  if (!arguments.trace.empty()) files.add(arguments.trace, profile_trace(layers, job.session.device()));
  sort_layers(layers, arguments.sort, &LayerTime::ms);
  if (!arguments.profile_csv.empty()) files.add(arguments.profile_csv, profile_csv(layers));
  return layers;
}

void run_job(Job& job, const Model& model, double load_ms, const Arguments& arguments) {
  const Session& session = job.session;
  Report report{.device = session.device(),
                .timed = arguments.wants_timing(),
                .warmup = warmup_runs(arguments),
                .repeat = arguments.repeat.value_or(1),
                .random_input = job.random_input,
                .load_ms = load_ms,
                .pictures = job.files.pictures()};
  for (const PictureReport& picture : report.pictures) {
    log_note(fmt::format("{} ({}x{}): {}", picture.file.native(), picture.size.width, picture.size.height,
                         picture.preprocessing));
  }
  log_detail(fmt::format("loaded in {:.1f} ms; running on {}", load_ms, report.device));

  std::vector<std::span<float>> buffers;
  for (Tensor& room : job.room) buffers.push_back(room.writable());
  const auto run_afresh = [&] {
    session.reset_state();  // The answer must not depend on how often it is timed.
    return session.run(job.inputs, buffers);
  };
  for (int i = 0; i < report.warmup; ++i) run_afresh();
  std::vector<Tensor> outputs;
  std::vector<double> samples(report.repeat);
  for (double& sample : samples) sample = 1000 * seconds_of([&] { outputs = run_afresh(); });
  report.latency_ms = summarize_times(std::move(samples));
  internals(model).require_unchanged_weights();

  for (std::size_t i = 0; i < outputs.size(); ++i) {
    Summary& summary = report.outputs.emplace_back(
        summarize(session.model().outputs()[i], outputs[i], job.summary, job.files.placement()));
    if (job.top_diffs && i >= job.top_diffs->net_outputs()) {  // A gradient has no classes.
      summary.classifies = false;
      summary.top.clear();
    }
  }
  FileSet files;
  const std::string drawn = arguments.draw.empty() ? "" : draw(job, outputs, arguments.draw, files);
  if (!arguments.output_dir.empty()) {
    const std::vector<OutputInfo>& ports = session.model().outputs();
    report.files = job.top_diffs ? job.top_diffs->add_files(files, arguments.output_dir, ports, outputs, job.sources)
                                 : add_output_files(files, arguments.output_dir, ports, outputs, job.sources);
  }
  if (job.prover) {
    report.proof = job.prover->prove(session, job.inputs, outputs, job.sources, files);
    std::ranges::for_each(report.proof.agreement.value_or(Agreement{}).notes, log_note);
  }
  if (arguments.profile) report.layers = profile(job, report.repeat, arguments, files);
  report.builds = Engine::backend_of(session)->builds();
  internals(model).require_unchanged_weights();
  files.commit();
  if (!drawn.empty()) log_note(drawn);
  print(arguments.json ? report_json(report) : report_text(report));
}

}  // namespace

bool run(Arguments arguments) {
  const DeviceOptions& device = arguments.device_options;
  if (device.tune && !UserCache("").is_writable())
    log_note("the cache cannot be written, so what --tune finds is not kept; point XDG_CACHE_HOME at another folder");

  const std::span files(arguments.files);
  const std::size_t model_files = count_model_files(
      arguments.files, arguments.named_inputs.empty() && !arguments.runs_without_input() && !arguments.video);
  const Paths given(files.begin() + model_files, files.end());
  std::optional<Model> model;
  double seconds = seconds_of([&] { model = open_model(files.first(model_files), given, arguments); });

  // Such a file is written to be timed, and comes with no input.
  if (format_of(internals(*model).files()).is_benchmark && given.empty() && arguments.named_inputs.empty() &&
      !arguments.video)
    arguments.profile |= !arguments.runs_without_input();

  if (arguments.video) {
    refuse_options_of_one_run(arguments);
    refuse_options_of_folders(arguments);
    if (!given.empty())
      fail(ErrorKind::kUsage, "--video reads standard input, and takes no file such as '{}'", given[0].native());
    return run_frames(std::move(*model), device, arguments);
  }
  if (are_many(given, model->inputs(), arguments)) {
    refuse_options_of_one_run(arguments);
    if (given.empty()) fail(ErrorKind::kUsage, "--results needs a folder, a list of pictures, or --video");
    return run_many_pictures(*model, given, device, arguments);
  }
  if (arguments.wants_benchmark()) {
    time_layers(*model, given, device, 1000 * seconds, arguments);
    return true;
  }
  try {
    std::optional<Job> job;
    seconds += seconds_of([&] { job.emplace(load_job(*model, given, device, arguments)); });
    run_job(*job, *model, 1000 * seconds, arguments);
  } catch (const Error&) {
    internals(*model).require_unchanged_weights();  // That would be the cause.
    throw;
  }
  return true;
}

}  // namespace netc::app
