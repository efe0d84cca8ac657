#include "common/command_line.h"
#include "netc/device.h"
#include "run.h"

namespace netc::app {
namespace {

constexpr int kMaxRuns = 100'000'000;

CLI::Option* add_run_count(CLI::App& program, const std::string& name, std::optional<int>& count, int least,
                           const std::string& description) {
  return program
      .add_option_function<int>(
          name, [&count](int value) { count = value; }, description)
      ->check(CLI::Range(least, kMaxRuns))
      ->option_text("N");
}

int run_netrun(int argc, char** argv) {
  Arguments arguments;
  CLI::App program("Runs a Caffe model, and times it.", "netrun");
  program.footer(R"(Examples:
  netrun model.netc input.npy --output-dir=results
  netrun deploy.prototxt weights.caffemodel -i data=input.bin
  netrun model.netc --profile --repeat=20)");
  program
      .add_option("FILES", arguments.files,
                  "The model (default: the only .netc file in the current folder), then .npy or .bin inputs in the "
                  "net's order")
      ->option_text("[MODEL] [INPUT...]");
  add_repeatable(program, "-i,--input", "NAME=FILE", "An input by name; repeatable",
                 [&](const std::string& value) { arguments.named_inputs.push_back(value); });
  program.add_option("--output-dir", arguments.output_dir, "Write each output as DIR/<blob>.npy")->type_name("DIR");
  program.add_flag("--json", arguments.json, "Print one JSON document");
  program.add_option("--device", arguments.device, "cpu (default), or reference: the plain, slow code")
      ->type_name("NAME");
  program
      .add_option("--threads", arguments.device_options.threads, "Default: the physical cores that the process may use")
      ->check(CLI::Range(1, most_threads()))
      ->option_text("N");
  program.add_option("--precision", arguments.precision, "fp32 (default)")->type_name("NAME");
  program.add_flag("--tune", arguments.device_options.tune,
                   "Time each layer's algorithms, and keep the best for later runs");
  program
      .add_option("--workspace-limit", arguments.device_options.workspace_limit,
                  "The most scratch memory for one layer, such as 64MB")
      ->transform(CLI::AsSizeValue(false))
      ->check(CLI::NonNegativeNumber)
      ->option_text("SIZE");
  add_run_count(program, "--warmup", arguments.warmup, 0, "Untimed runs (default: 1 with --repeat or --profile)");
  add_run_count(program, "--repeat", arguments.repeat, 1, "Timed runs; with no input, on seeded random values");
  program.add_flag("--profile", arguments.profile, "Time each layer, in runs of their own");
  add_model_options(program, arguments.options);

  return run_program(program, argc, argv, arguments.json, [&] {
    run(arguments);
    return true;
  });
}

}  // namespace
}  // namespace netc::app

int main(int argc, char** argv) { return netc::app::run_netrun(argc, argv); }
