#include <array>

#include "api/device.h"
#include "commands.h"
#include "common/command_line.h"

namespace netc::app {
namespace {

void add_output(CLI::App& command, Arguments& arguments, const std::string& ending) {
  add_result_file(command, "-o,--output", arguments.output,
                  "Default: the model's stem and " + ending + ", in the current folder; - is standard output");
}

void add_batch_options(CLI::App& convert, Arguments& arguments) {
  start_group(convert, "Batches");
  CLI::Option* batch = convert.add_option("--batch", arguments.batch, "Convert every model under this folder");
  batch->option_text("FOLDER")->excludes("MODEL")->excludes("--output");
  const auto added = {
      add_result_folder(convert, "--output-dir", arguments.output_dir,
                        "Where the results go, in the same folder structure"),
      add_number(convert, "--jobs", arguments.jobs, 1, most_threads(),
                 "The most models at a time (default: the usable cores)"),
      add_result_file(convert, "--report", arguments.report, "Write what became of each model as JSON"),
      add_result_file(convert, "--junit", arguments.junit, "Write the same as JUnit XML"),
  };
  for (CLI::Option* option : added) option->needs(batch);
  batch->needs("--output-dir");
}

void add_onnx_options(CLI::App& command, Arguments& arguments) {
  start_group(command, "ONNX");
  command.add_flag("--dynamic", arguments.onnx.dynamic, "Leave the height and width free, as the batch is");
  command.add_flag("--raw-detections", arguments.onnx.raw_detections,
                   "End a detector at its boxes and scores, for engines without NonMaxSuppression");
}

void convert_options(CLI::App& command, Arguments& arguments) {
  command.get_option("MODEL")->required(false);  // --batch takes its place.
  add_output(command, arguments, ".netc");
  add_choice<Format>(command, "--format", arguments.format,
                     {{"netc", Format::kNetc}, {"onnx", Format::kOnnx}, {"json", Format::kJson}},
                     "What to write (default: netc)");
  add_image_options(command, arguments.options.pictures);
  add_batch_options(command, arguments);
  add_onnx_options(command, arguments);
  command.footer(R"(Examples:
  netc convert deploy.prototxt weights.caffemodel -o model.netc
  netc convert deploy.prototxt --mean=104,117,123 --labels=synset_words.txt
  netc convert --batch models --output-dir converted --report report.json)");
}

void toonnx_options(CLI::App& command, Arguments& arguments) {
  add_output(command, arguments, ".onnx");
  add_onnx_options(command, arguments);
  add_result_folder(command, "--test-data", arguments.test_data,
                    "Also write the model, random inputs and netc's outputs here");
  command.footer("Example:\n  netc toonnx deploy.prototxt weights.caffemodel --dynamic -o model.onnx");
}

void optimize_options(CLI::App& command, Arguments& arguments) {
  add_output(command, arguments, "-optimized.netc");
  add_json_option(command, arguments.json);
  start_group(command, "What to change");
  add_word(command, "--weights", {"fp16"}, "Store the weights as fp16; the arithmetic stays fp32",
           [&](std::size_t) { arguments.methods.fp16_weights = true; });
  add_repeatable(command, "--low-rank", "LAYER=RANK", "Split an InnerProduct in two by truncated SVD",
                 [&](const std::string& value) { take_rank(value, arguments.methods.low_rank); });
  add_repeatable(command, "--prune", "LAYER=SHARE", "Zero this share of a layer's weights, the smallest first",
                 [&](const std::string& value) { take_share(value, arguments.methods.prune); });
  start_group(command, "Measuring the change");
  add_list(command, "--sample", "[NAME=]FILE", arguments.samples,
           "On this tensor, image, or folder or list of images (default: random values)");
  add_choice<Precision>(command, "--precision", arguments.methods.precision,
                        {{"fp32", Precision::kFp32}, {"fast", Precision::kFast}},
                        "With the smaller model run so, against the original in fp32; the file does not keep it");
  add_layout_option(command, arguments.layout);
  add_image_options(command, arguments.options.pictures);
  command.footer(R"(Examples:
  netc optimize alexnet.netc --low-rank fc6=1024 --low-rank fc7=256 --weights=fp16 --sample photos
  netc optimize deploy.prototxt weights.caffemodel --prune fc6=90% -o small.netc)");
}

void check_options(CLI::App& command, Arguments& arguments) {
  add_json_option(command, arguments.json);
  command.footer("Example:\n  netc check deploy.prototxt weights.caffemodel");
}

void info_options(CLI::App& command, Arguments& arguments) {
  add_json_option(command, arguments.json);
  command.footer("Example:\n  netc info deploy.prototxt --input-shape data=1,3,600,800");
}

void draw_options(CLI::App& command, Arguments& arguments) {
  add_result_file(command, "-o,--output", arguments.output,
                  "A .svg, .png, .pdf or .dot file (default: the model's stem and .svg); - prints the last");
  command.add_flag("--fused", arguments.fused, "Draw what will run, not the prototxt's layers");
  command.add_option("--profile", arguments.profile, "Colour by time, from netrun's --trace or its --profile --json")
      ->option_text("FILE");
  command.add_flag("--across", arguments.across, "From left to right");
  command.footer(R"(Examples:
  netc draw deploy.prototxt -o net.svg
  netrun model.netc --repeat=20 --trace=trace.json && netc draw model.netc --fused --profile=trace.json)");
}

void tojson_options(CLI::App& command, Arguments& arguments) {
  add_result_file(command, "-o,--output", arguments.output, "Write to this file instead");
  command.add_flag("--fused", arguments.fused, "Give what will run, not the prototxt's layers");
  command.footer("Example:\n  netc tojson model.netc --fused");
}

struct Command {
  const char* group;
  const char* name;
  const char* description;
  void (*add_options)(CLI::App&, Arguments&);  // Its own. Null for one that takes no model.
  bool (*run)(const Arguments&);
};

constexpr auto kCommands = std::to_array<Command>({
    {"Convert", "convert", "Write one fused, portable .netc file", convert_options, run_convert},
    {"Convert", "toonnx", "Write the same net as ONNX", toonnx_options, run_toonnx},
    {"Convert", "optimize", "Write a smaller .netc file, whose results differ a little", optimize_options,
     run_optimize},
    {"Inspect", "check", "Report every problem of a model; needs no weights", check_options, run_check},
    {"Inspect", "info", "Show a model's layers, sizes, cost and origin; needs no weights", info_options, run_info},
    {"Inspect", "draw", "Draw the graph through Graphviz; needs no weights", draw_options, run_draw},
    {"Inspect", "tojson", "Print the graph as JSON; needs no weights", tojson_options, run_tojson},
    {"Inspect", "layers", "List the supported layer types", nullptr, run_layers},
});

void add_command(CLI::App& program, const Command& command, Arguments& arguments) {
  CLI::App& parser = *program.add_subcommand(command.name, command.description)->group(command.group);
  if (command.add_options == nullptr) return add_json_option(parser, arguments.json);
  parser
      .add_option("MODEL", arguments.model,
                  "A prototxt or cfg with optional weights after it, a caffemodel alone, an ONNX file or a .netc file")
      ->option_text("FILE...")
      ->required();
  start_group(parser, "Output");
  command.add_options(parser, arguments);
  add_model_options(parser, arguments.options);
  if (CLI::Option* fused = parser.get_option_no_throw("--fused")) fused->excludes("--no-fuse");
}

int run_netc(int argc, char** argv) {
  Arguments arguments;
  CLI::App program("Checks, converts and compiles Caffe, Darknet and ONNX models.", "netc");
  program.require_subcommand(0, 1);
  for (const Command& command : kCommands) add_command(program, command, arguments);
  // Last, or each command would inherit it.
  program.footer(R"(Examples:
  netc convert deploy.prototxt weights.caffemodel -o model.netc
  netc toonnx deploy.prototxt weights.caffemodel -o model.onnx
  netc check deploy.prototxt
  netc info model.netc
  netc draw deploy.prototxt -o net.svg)");

  return run_program(program, argc, argv, [&] {
    for (const Command& command : kCommands) {
      if (program.got_subcommand(command.name)) return command.run(arguments);
    }
    throw CLI::RequiredError("A command, such as convert, check or info,");
  });
}

}  // namespace
}  // namespace netc::app

int main(int argc, char** argv) { return netc::app::run_netc(argc, argv); }
