#include "api/device.h"
#include "api/file_kind.h"
#include "arguments.h"

namespace netc::app {
namespace {

constexpr int kMaxRuns = 100'000'000;

void add_file_options(CLI::App& program, Arguments& arguments) {
  program
      .add_option("FILES", arguments.files,
                  "The model (default: the only .netc file in the current folder), then images, .npy or .bin "
                  "files in the net's order, or else a folder or a list of images")
      ->option_text("[MODEL] [INPUT...]");
  start_group(program, "Inputs and outputs");
  add_list(program, "-i,--input", "NAME=FILE", arguments.named_inputs, "An input by name; repeatable");
  add_result_folder(program, "--output-dir", arguments.output_dir, "Write each output as DIR/<blob>.npy");
  add_json_option(program, arguments.json);
  add_result_file(program, "--draw", arguments.draw, "Draw the boxes, the segments or the resulting image")
      ->option_text("FILE.png");
  add_number(program, "--top", arguments.summary.top, 1, kMaxElements, "How many classes to give (default: 5)");
  add_value(program, "--threshold", "X", "The least score of a detection (default: 0.5 in images)",
            [&](const std::string& least) { arguments.summary.threshold = parse_threshold(least); });
  add_layout_option(program, arguments.layout);
}

void add_device_options(CLI::App& program, Arguments& arguments) {
  SessionOptions& device = arguments.device_options;
  start_group(program, kDeviceGroup);
  add_value(program, "--device", "NAME", "cpu (default), gpu[:N], opencl[:N], or reference: the plain, slow code",
            [&](const std::string& name) { parse_device(lower_case(name), device); });
  program.add_flag("--list-devices", arguments.lists_devices, "Print the devices, and run nothing");
  add_number(program, "--threads", device.threads, 1, most_threads(),
             "Default: the physical cores that the process may use");
  add_choice<Precision>(program, "--precision", device.precision,
                        {{"fp32", Precision::kFp32}, {"fast", Precision::kFast}, {"fp16", Precision::kFp16}},
                        "Default: fp32; fast is the device's quickest 16 bits; fp16 needs OpenCL");
  program.add_flag("--tune", device.tune, "Time each layer's algorithms, and keep the best for later runs");
  add_size(program, "--workspace-limit", device.workspace_limit, "The most scratch memory for one layer, such as 64MB");
}

void add_timing_options(CLI::App& program, Arguments& arguments) {
  start_group(program, kTimingGroup);
  add_number(program, "--repeat", arguments.repeat, 1, kMaxRuns, "Timed runs; with no input, on random values");
  add_number(program, "--warmup", arguments.warmup, 0, kMaxRuns,
             "Untimed runs (default: 1 with --repeat or --profile)");
  program.add_flag("--profile", arguments.profile, "Time each layer, in runs of their own");
  add_choice<LayerOrder>(program, "--sort", arguments.sort,
                         {{"run", LayerOrder::kRun},
                          {"time", LayerOrder::kTime},
                          {"name", LayerOrder::kName},
                          {"type", LayerOrder::kType}},
                         "Profile, and list the layers in this order");
  add_result_file(program, "--trace", arguments.trace, "Profile, and write a Chrome trace, which Perfetto opens");
  add_result_file(program, "--profile-csv", arguments.profile_csv, "Profile, and write the table as CSV");
}

void add_folder_options(CLI::App& program, Arguments& arguments) {
  start_group(program, kFolderGroup);
  add_result_file(program, "--results", arguments.results,
                  "Write a line of JSON for each image or frame; - is standard output");
  program.add_flag("--resume", arguments.resume, "Run only the images that --results has no line for")
      ->needs("--results");
  program.add_flag("--overwrite", arguments.overwrite, "Replace the lines that --results holds")
      ->needs("--results")
      ->excludes("--resume");
  program.add_option("--root", arguments.root, "Where a list's paths start (default: beside it, or else here)")
      ->option_text("DIR");
  add_number(program, "--batch", arguments.batch, 1, 4096,
             "The most images to run at once (default: what suits the net)");
}

void add_video_options(CLI::App& program, Arguments& arguments) {
  start_group(program, kVideoGroup);
  CLI::Option* video = add_value(program, "--video", "WxH", "Read raw frames of this size from standard input",
                                 [&](const std::string& size) { arguments.video = parse_frame_size(size); });
  video->needs(
      add_choice(program, "--pix-fmt", arguments.pixel_format, "Their format, as given to ffmpeg")->needs(video));
  add_choice(program, "--color-range", arguments.color_range, "That of yuv420p: tv is 16 to 235, and pc 0 to 255")
      ->needs(video);
}

void add_verify_options(CLI::App& program, VerifyOptions& checks) {
  start_group(program, kVerifyGroup);
  program.add_flag("--verify", checks.verify, "Compare every blob with the plain, unfused reference");
  add_list(program, "--expect", "BLOB=FILE.npy", checks.expectations,
           "Fail unless the blob has these values; repeatable");
  program
      .add_option_function<double>(
          "--tolerance", [&](double share) { checks.tolerance = share; },
          "The error that those two allow, as a share of a blob's largest value (default: 1e-3, or 0.02 in 16 bits)")
      ->option_text("X");
  program.add_flag("--check-finite", checks.check_finite, "Name the first layer that gives a NaN or an infinity");
  add_result_folder(program, "--dump-blobs", checks.dump, "Write every blob as DIR/<blob>.npy");
}

void add_benchmark_options(CLI::App& program, Arguments& arguments) {
  start_group(program, kBenchmarkGroup);
  program.add_flag("--standalone", arguments.standalone,
                   "Time each layer alone and unfused, against the device's peaks");
  add_list(program, "--layer", "NAME", arguments.layers, "The same for only this layer; repeatable");
  program.add_flag("--backward", arguments.backward,
                   "Time the backward pass too: of those layers, or of the whole net");
  add_result_file(program, "--roofline", arguments.roofline, "Time each layer alone, and draw a roofline chart")
      ->option_text("FILE.svg");
}

}  // namespace

void add_options(CLI::App& program, Arguments& arguments) {
  add_file_options(program, arguments);
  add_image_options(program, arguments.options.pictures);
  add_device_options(program, arguments);
  add_timing_options(program, arguments);
  add_folder_options(program, arguments);
  add_video_options(program, arguments);
  add_verify_options(program, arguments.checks);
  add_benchmark_options(program, arguments);
  start_group(program, "Choosing a precision");
  program.add_flag("--compare", arguments.compare,
                   "Give fast's speed-up over fp32 on the inputs, its error and its changed answers");
  start_group(program, kGradientGroup);
  add_list(program, "--top-diff", "BLOB=FILE.npy", arguments.top_diffs,
           "Also run backward from this gradient of a blob, for diff/ in --output-dir; repeatable");
  add_model_options(program, arguments.options);
  program.footer(R"(Examples:
  netrun model.netc photo.jpg --draw=result.png
  netrun deploy.prototxt photo.jpg --mean=104,117,123 --labels=synset_words.txt
  netrun model.netc photos --results=results.jsonl
  ffmpeg -i clip.mp4 -s 640x480 -f rawvideo -pix_fmt rgb24 - | netrun model.netc --video=640x480 --pix-fmt=rgb24
  netrun model.netc input.npy --output-dir=results
  netrun deploy.prototxt weights.caffemodel -i data=input.bin
  netrun model.netc photos --compare
  netrun model.netc --profile --repeat=20
  netrun layers.dnnmark --standalone --backward --roofline=chart.svg)");
}

}  // namespace netc::app
