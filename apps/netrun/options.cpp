#include "api/device.h"
#include "api/file_kind.h"
#include "common/command_line.h"
#include "common/option_values.h"
#include "devices.h"
#include "run.h"

namespace netc::app {
namespace {

constexpr int kMaxRuns = 100'000'000;

void add_profile_options(CLI::App& program, Arguments& arguments) {
  add_choice<LayerOrder>(program, "--sort", arguments.sort,
                         {{"run", LayerOrder::kRun},
                          {"time", LayerOrder::kTime},
                          {"name", LayerOrder::kName},
                          {"type", LayerOrder::kType}},
                         "Profile, and list the layers in this order");
  add_result_file(program, "--trace", arguments.trace, "Profile, and write a Chrome trace, which Perfetto opens");
  add_result_file(program, "--profile-csv", arguments.profile_csv, "Profile, and write the table as CSV");
}

void add_benchmark_options(CLI::App& program, Arguments& arguments) {
  const auto added = {
      program.add_flag("--standalone", arguments.standalone,
                       "Time each layer alone and unfused, against the device's peaks"),
      add_repeatable(program, "--layer", "NAME", "The same for only this layer; repeatable",
                     [&](const std::string& value) { arguments.layers.push_back(value); }),
      program.add_flag("--backward", arguments.backward,
                       "Time the backward pass too: of those layers, or of the whole net"),
      add_result_file(program, "--roofline", arguments.roofline, "Time each layer alone, and draw a roofline chart")
          ->option_text("FILE.svg"),
  };
  for (CLI::Option* option : added) option->group("Layer benchmarks");
}

void add_answer_options(CLI::App& program, Arguments& arguments) {
  const auto added = {
      add_number(program, "--top", arguments.summary.top, 1, kMaxElements, "How many classes to give (default: 5)"),
      program
          .add_option_function<std::string>(
              "--threshold", [&](const std::string& least) { arguments.summary.threshold = parse_threshold(least); },
              "The least score of a detection (default: 0.5 in pictures)")
          ->option_text("X"),
      add_result_file(program, "--draw", arguments.draw, "Draw the boxes, the segments or the resulting picture")
          ->option_text("FILE.png"),
  };
  for (CLI::Option* option : added) option->group("Answers");
}

void add_stream_options(CLI::App& program, Arguments& arguments) {
  CLI::Option* results =
      add_result_file(program, "--results", arguments.results, "Write a line of JSON for each; - is standard output");
  CLI::Option* video = program
                           .add_option_function<std::string>(
                               "--video", [&](const std::string& size) { arguments.video = parse_frame_size(size); },
                               "Read raw frames of this size from standard input")
                           ->option_text("WxH");
  CLI::Option* format = add_choice(program, "--pix-fmt", arguments.pixel_format, "Their format, as given to ffmpeg");
  const auto added = {
      results,
      program.add_flag("--resume", arguments.resume, "Run only the pictures that --results has no line for")
          ->needs(results)
          ->excludes(video),
      program.add_flag("--overwrite", arguments.overwrite, "Replace the lines that --results holds")
          ->needs(results)
          ->excludes("--resume"),
      program.add_option("--root", arguments.root, "Where a list's paths start (default: beside it, or else here)")
          ->option_text("DIR"),
      add_number(program, "--batch", arguments.batch, 1, 4096,
                 "The most pictures to run at once (default: what suits the net)"),
      video->needs(format),
      format->needs(video),
      add_choice(program, "--color-range", arguments.color_range, "That of yuv420p: tv is 16 to 235, and pc 0 to 255")
          ->needs(video),
  };
  for (CLI::Option* option : added) option->group("Many pictures, and video");
}

void add_proof_options(CLI::App& program, ProofOptions& proof) {
  const auto added = {
      program.add_flag("--verify", proof.verify, "Compare every blob with the plain, unfused reference"),
      add_repeatable(program, "--expect", "BLOB=FILE.npy", "Fail unless the blob has these values; repeatable",
                     [&](const std::string& value) { proof.expectations.push_back(value); }),
      program
          .add_option_function<double>(
              "--tolerance", [&](double share) { proof.tolerance = share; },
              "The error that those two allow, as a share of a blob's largest value (default: 1e-3)")
          ->option_text("X"),
      program.add_flag("--check-finite", proof.check_finite, "Name the first layer that gives a NaN or an infinity"),
      add_result_folder(program, "--dump-blobs", proof.dump, "Write every blob as DIR/<blob>.npy"),
  };
  for (CLI::Option* option : added) option->group("Proof");
}

int run_netrun(int argc, char** argv) {
  Arguments arguments;
  CLI::App program("Runs a Caffe model, and times it.", "netrun");
  program.footer(R"(Examples:
  netrun model.netc photo.jpg --draw=result.png
  netrun deploy.prototxt photo.jpg --mean=104,117,123 --labels=synset_words.txt
  netrun model.netc photos --results=results.jsonl
  ffmpeg -i clip.mp4 -s 640x480 -f rawvideo -pix_fmt rgb24 - | netrun model.netc --video=640x480 --pix-fmt=rgb24
  netrun model.netc input.npy --output-dir=results
  netrun deploy.prototxt weights.caffemodel -i data=input.bin
  netrun model.netc --profile --repeat=20
  netrun layers.dnnmark --standalone --backward --roofline=chart.svg)");
  program
      .add_option("FILES", arguments.files,
                  "The model (default: the only .netc file in the current folder), then pictures, .npy or .bin "
                  "files in the net's order, or else a folder or a list of pictures")
      ->option_text("[MODEL] [INPUT...]");
  add_repeatable(program, "-i,--input", "NAME=FILE", "An input by name; repeatable",
                 [&](const std::string& value) { arguments.named_inputs.push_back(value); });
  add_repeatable(program, "--top-diff", "BLOB=FILE.npy",
                 "Also run backward from this gradient of a blob, for diff/ in --output-dir; repeatable",
                 [&](const std::string& value) { arguments.top_diffs.push_back(value); });
  add_layout_option(program, arguments.layout);
  add_result_folder(program, "--output-dir", arguments.output_dir, "Write each output as DIR/<blob>.npy");
  program.add_flag("--json", arguments.json, "Print one JSON document");
  program
      .add_option_function<std::string>(
          "--device", [&](const std::string& name) { parse_device(lower_case(name), arguments.device_options); },
          "cpu (default), gpu[:N], opencl[:N], or reference: the plain, slow code")
      ->option_text("NAME");
  bool lists_devices = false;
  program.add_flag("--list-devices", lists_devices, "Print the devices, and run nothing");
  add_number(program, "--threads", arguments.device_options.threads, 1, most_threads(),
             "Default: the physical cores that the process may use");
  add_choice<Precision>(program, "--precision", arguments.device_options.precision,
                        {{"fp32", Precision::kFp32}, {"fp16", Precision::kFp16}},
                        "Default: fp32; fp16 needs an OpenCL device");
  program.add_flag("--tune", arguments.device_options.tune,
                   "Time each layer's algorithms, and keep the best for later runs");
  add_size(program, "--workspace-limit", arguments.device_options.workspace_limit,
           "The most scratch memory for one layer, such as 64MB");
  add_number(program, "--warmup", arguments.warmup, 0, kMaxRuns,
             "Untimed runs (default: 1 with --repeat or --profile)");
  add_number(program, "--repeat", arguments.repeat, 1, kMaxRuns, "Timed runs; with no input, on seeded random values");
  program.add_flag("--profile", arguments.profile, "Time each layer, in runs of their own");
  add_profile_options(program, arguments);
  add_benchmark_options(program, arguments);
  add_picture_options(program, arguments.options.pictures);
  add_answer_options(program, arguments);
  add_stream_options(program, arguments);
  add_proof_options(program, arguments.proof);
  add_model_options(program, arguments.options);

  return run_program(program, argc, argv, [&] {
    if (lists_devices) {
      print_devices(arguments.json);
      return true;
    }
    arguments.profile |= program.count("--sort") + program.count("--trace") + program.count("--profile-csv") > 0;
    arguments.standalone |= program.count("--layer") + program.count("--roofline") > 0;
    if (arguments.video) std::erase(arguments.files, "-");
    return run(arguments);
  });
}

}  // namespace
}  // namespace netc::app

int main(int argc, char** argv) { return netc::app::run_netrun(argc, argv); }
