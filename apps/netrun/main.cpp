#include <algorithm>

#include "api/file_kind.h"
#include "base/user_cache.h"
#include "common/console.h"
#include "files.h"
#include "inference/input_files.h"
#include "modes.h"

namespace netc::app {
namespace {

namespace fs = std::filesystem;

// From its files or, if there are none, the only one here. An input that declares no size takes that of its file.
Model open_model(std::span<const fs::path> files, const Paths& given, const Arguments& arguments) {
  ModelOptions options = arguments.options;
  ModelFiles chosen = files.empty() ? ModelFiles{.net = only_netc_file()} : name_model(files);
  if (files.empty()) log_note("running " + chosen.net.native());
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
  hints.in_place = !arguments.video && !arguments.compare && !are_many(given, {{.needed = true}}, arguments);
  std::string advice;
  hints.fallback_shapes = [&](const std::vector<InputInfo>& inputs) {
    std::map<std::string, Shape> shapes;
    const bool has_many_samples = arguments.compare && given.size() + arguments.named_inputs.size() > inputs.size();
    if (has_many_samples || are_many(given, inputs, arguments)) return shapes;
    const Paths paths = assign_inputs(inputs, given, arguments.named_inputs);
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (!inputs[i].needed || paths[i].empty()) continue;
      const auto shape = suggested_shape(paths[i], inputs[i], arguments.layout, options.pictures.color);
      if (!shape) continue;
      shapes.emplace(inputs[i].name, *shape);
      if (kind_of(paths[i]) != FileKind::kImage) continue;
      advice = fmt::format(" ('{}' declares no size, and so took the image's: {})", inputs[i].name, to_string(*shape));
    }
    return shapes;
  };
  try {
    return load_model(std::move(chosen), options, hints);
  } catch (const Error& error) {
    throw Error(error.kind(), error.diagnostic().message(as_flag) + advice, error.location());
  }
}

struct Mode {
  std::string_view name;                // For messages.
  std::vector<std::string_view> takes;  // Options and headings of --help, besides those that every mode takes.
  bool (*run)(const Request&);
};

Mode choose_mode(const Request& request) {
  const Arguments& arguments = request.arguments;
  if (arguments.compare) return {"--compare", {"--compare", "--input", "--repeat"}, run_comparison};
  if (arguments.video) return {"--video", {kVideoGroup, "--results", "--overwrite"}, run_frames};
  if (are_many(request.inputs, request.model.inputs(), arguments))
    return {"a folder or a list of images", {kFolderGroup}, run_folder};
  if (arguments.wants_benchmark()) {
    return {"--standalone, --layer, --roofline or --backward, which only give times",
            {"--input", "--repeat", "--warmup", "--profile", "--sort", "--profile-csv", kBenchmarkGroup},
            run_benchmark};
  }
  if (!arguments.top_diffs.empty())
    return {"--top-diff", {"--input", "--output-dir", kTimingGroup, kGradientGroup}, run_gradients};
  return {
      "a run on one set of inputs", {"--input", "--output-dir", "--draw", kTimingGroup, kVerifyGroup}, run_inference};
}

// None is passed over in silence.
void refuse_other_options(const CLI::App& program, Mode mode) {
  mode.takes.insert(mode.takes.end(), {"FILES", "--json", "--top", "--threshold", "--layout", kImageGroup, kDeviceGroup,
                                       kModelGroup, kGeneralGroup});
  const auto takes = [&](std::string_view name) { return std::ranges::count(mode.takes, name) > 0; };
  for (const CLI::Option* option : program.parse_order()) {
    if (!takes(option->get_name()) && !takes(option->get_group()))
      fail(ErrorKind::kUsage, "{} does not go with {}; leave it out", option->get_name(), mode.name);
  }
}

bool run(const CLI::App& program, Arguments& arguments) {
  if (arguments.lists_devices) {
    print_devices(arguments.json);
    return true;
  }
  arguments.profile |= program.count("--sort") + program.count("--trace") + program.count("--profile-csv") > 0;
  arguments.standalone |= program.count("--layer") + program.count("--roofline") > 0;
  if (Precision& precision = arguments.device_options.precision; arguments.compare && precision == Precision::kFp32) {
    if (program.count("--precision") > 0)
      fail(ErrorKind::kUsage, "--compare would compare fp32 with itself; leave out --precision");
    precision = Precision::kFast;
  }
  if (arguments.video) std::erase(arguments.files, "-");
  if (arguments.device_options.tune && !UserCache("").is_writable())
    log_note("the cache cannot be written, so what --tune finds is not kept; point XDG_CACHE_HOME at another folder");

  const std::span files(arguments.files);
  const std::size_t model_files = count_model_files(
      arguments.files, arguments.named_inputs.empty() && !arguments.runs_without_input() && !arguments.video);
  const Paths inputs(files.begin() + static_cast<Index>(model_files), files.end());
  const Clock::time_point start = Clock::now();
  const Request request{arguments, open_model(files.first(model_files), inputs, arguments), inputs, start};
  // Such a file is written to be timed, and comes with no input.
  if (format_of(internals(request.model).files()).is_benchmark && inputs.empty() && arguments.named_inputs.empty())
    arguments.profile |= !arguments.runs_without_input();

  const Mode mode = choose_mode(request);
  refuse_other_options(program, mode);
  try {
    return mode.run(request);
  } catch (const Error&) {
    internals(request.model).require_unchanged_weights();  // That would be the cause.
    throw;
  }
}

}  // namespace
}  // namespace netc::app

int main(int argc, char** argv) {
  netc::app::Arguments arguments;
  CLI::App program("Runs a Caffe, Darknet or ONNX model, and times it.", "netrun");
  netc::app::add_options(program, arguments);
  return netc::app::run_program(program, argc, argv, [&] { return netc::app::run(program, arguments); });
}
