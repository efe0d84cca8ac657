#include "api/device.h"
#include "commands.h"
#include "common/command_line.h"
#include "common/option_values.h"

namespace netc::app {
namespace {

CLI::Option* add_model(CLI::App& command, Arguments& arguments) {
  add_model_options(command, arguments.options);
  return command
      .add_option("MODEL", arguments.model,
                  "A prototxt with an optional caffemodel after it, a caffemodel alone, or a .netc file")
      ->option_text("FILE...");
}

void add_output(CLI::App& command, Arguments& arguments, const std::string& ending) {
  add_result_file(command, "-o,--output", arguments.output,
                  "Default: the model's stem and " + ending + ", in the current folder; - is standard output");
}

void add_batch_options(CLI::App& convert, Arguments& arguments) {
  const std::string group = "Batches";
  CLI::Option* batch = convert.add_option("--batch", arguments.batch, "Convert every model under this folder");
  batch->option_text("FOLDER")->excludes("MODEL")->excludes("--output")->group(group);
  CLI::Option* output_dir = add_result_folder(convert, "--output-dir", arguments.output_dir,
                                              "Where the results go, in the same folder structure");
  batch->needs(output_dir);
  const auto added = {
      output_dir,
      add_number(convert, "--jobs", arguments.jobs, 1, most_threads(),
                 "The most models at a time (default: the usable cores)"),
      add_result_file(convert, "--report", arguments.report, "Write what became of each model as JSON"),
      add_result_file(convert, "--junit", arguments.junit, "Write the same as JUnit XML"),
  };
  for (CLI::Option* option : added) option->needs(batch)->group(group);
}

void add_onnx_options(CLI::App& command, Arguments& arguments) {
  command.add_flag("--dynamic", arguments.onnx.dynamic, "Leave the height and width free, as the batch is")
      ->group("ONNX");
  command
      .add_flag("--raw-detections", arguments.onnx.raw_detections,
                "End a detector at its boxes and scores, for engines without NonMaxSuppression")
      ->group("ONNX");
}

void add_format(CLI::App& convert, Arguments& arguments) {
  add_choice<Format>(convert, "--format", arguments.format,
                     {{"netc", Format::kNetc}, {"onnx", Format::kOnnx}, {"json", Format::kJson}},
                     "What to write (default: netc)");
  add_onnx_options(convert, arguments);
}

CLI::App& add_toonnx(CLI::App& program, Arguments& arguments) {
  CLI::App& toonnx = *program.add_subcommand("toonnx", "Write the same net as ONNX");
  add_model(toonnx, arguments)->required();
  add_output(toonnx, arguments, ".onnx");
  add_onnx_options(toonnx, arguments);
  add_result_folder(toonnx, "--test-data", arguments.test_data,
                    "Also write the model, seeded inputs and netc's outputs here")
      ->group("ONNX");
  toonnx.footer("Example:\n  netc toonnx deploy.prototxt weights.caffemodel --dynamic -o model.onnx");
  return toonnx;
}

CLI::App& add_optimize(CLI::App& program, Arguments& arguments) {
  CLI::App& optimize = *program.add_subcommand("optimize", "Write a smaller .netc file, whose results differ a little");
  add_model(optimize, arguments)->required();
  add_output(optimize, arguments, "-optimized.netc");
  add_repeatable(optimize, "--low-rank", "LAYER=RANK", "Split an InnerProduct in two by truncated SVD",
                 [&](const std::string& value) { take_rank(value, arguments.shrink.ranks); });
  add_repeatable(optimize, "--prune", "LAYER=SHARE", "Zero this share of a layer's weights, the smallest first",
                 [&](const std::string& value) { take_share(value, arguments.shrink.shares); });
  add_word(optimize, "--weights", {"fp16"}, "Store the weights as halves; the arithmetic stays fp32",
           [&](std::size_t) { arguments.shrink.halves = true; });
  add_repeatable(optimize, "--sample", "[NAME=]FILE",
                 "Measure the change on this tensor, picture, or folder or list of pictures (default: random values)",
                 [&](const std::string& value) { arguments.samples.push_back(value); });
  add_layout_option(optimize, arguments.layout);
  optimize.add_flag("--json", arguments.json, "Print one JSON document");
  add_picture_options(optimize, arguments.options.pictures);
  optimize.footer(R"(Examples:
  netc optimize alexnet.netc --low-rank fc6=1024 --low-rank fc7=256 --weights=fp16 --sample photos
  netc optimize deploy.prototxt weights.caffemodel --prune fc6=90% -o small.netc)");
  return optimize;
}

CLI::App& add_draw(CLI::App& program, Arguments& arguments) {
  CLI::App& draw = *program.add_subcommand("draw", "Draw the graph through Graphviz; needs no weights");
  add_model(draw, arguments)->required();
  add_result_file(draw, "-o,--output", arguments.output,
                  "A .svg, .png, .pdf or .dot file (default: the model's stem and .svg); - prints the last");
  draw.add_flag("--fused", arguments.fused, "Draw what will run, not the prototxt's layers")->excludes("--no-fuse");
  draw.add_option("--profile", arguments.profile, "Colour by time, from netrun's --trace or its --profile --json")
      ->option_text("FILE");
  draw.add_flag("--across", arguments.across, "From left to right");
  draw.footer(R"(Examples:
  netc draw deploy.prototxt -o net.svg
  netrun model.netc --repeat=20 --trace=trace.json && netc draw model.netc --fused --profile=trace.json)");
  return draw;
}

int run_netc(int argc, char** argv) {
  Arguments arguments;
  CLI::App program("Checks, converts and compiles Caffe models.", "netc");
  program.require_subcommand(0, 1);

  CLI::App& convert = *program.add_subcommand("convert", "Write one fused, portable .netc file");
  add_model(convert, arguments);
  add_output(convert, arguments, ".netc");
  add_format(convert, arguments);
  add_picture_options(convert, arguments.options.pictures);
  add_batch_options(convert, arguments);
  convert.footer(R"(Examples:
  netc convert deploy.prototxt weights.caffemodel -o model.netc
  netc convert deploy.prototxt --mean=104,117,123 --labels=synset_words.txt
  netc convert --batch models --output-dir converted --report report.json)");

  CLI::App& toonnx = add_toonnx(program, arguments);
  CLI::App& optimize = add_optimize(program, arguments);

  CLI::App& tojson = *program.add_subcommand("tojson", "Print the graph as JSON; needs no weights");
  add_model(tojson, arguments)->required();
  add_result_file(tojson, "-o,--output", arguments.output, "Write to this file instead");
  tojson.add_flag("--fused", arguments.fused, "Give what will run, not the prototxt's layers")->excludes("--no-fuse");
  tojson.footer("Example:\n  netc tojson model.netc --fused");

  CLI::App& check = *program.add_subcommand("check", "Report every problem of a model; needs no weights");
  add_model(check, arguments)->required();
  check.footer("Example:\n  netc check deploy.prototxt weights.caffemodel");

  CLI::App& info = *program.add_subcommand("info", "Show a model's layers, sizes, cost and origin; needs no weights");
  add_model(info, arguments)->required();
  info.footer("Example:\n  netc info deploy.prototxt --input-shape data=1,3,600,800");

  CLI::App& draw = add_draw(program, arguments);

  CLI::App& layers = *program.add_subcommand("layers", "List the supported layer types");
  for (CLI::App* command : {&check, &info, &layers})
    command->add_flag("--json", arguments.json, "Print one JSON document");

  // Last, or each command would inherit it.
  program.footer(R"(Examples:
  netc convert deploy.prototxt weights.caffemodel -o model.netc
  netc toonnx deploy.prototxt weights.caffemodel -o model.onnx
  netc check deploy.prototxt
  netc info model.netc
  netc draw deploy.prototxt -o net.svg)");

  return run_program(program, argc, argv, [&] {
    if (convert && arguments.format != Format::kOnnx && (arguments.onnx.dynamic || arguments.onnx.raw_detections))
      fail(ErrorKind::kUsage, "--dynamic and --raw-detections need --format=onnx");
    const PictureOptions& pictures = arguments.options.pictures;
    if (arguments.format != Format::kNetc && (preprocesses(pictures) || !pictures.labels_file.empty()))
      fail(ErrorKind::kUsage,
           "only a .netc file stores preprocessing and labels; leave those out, or leave out --format");
    if (convert.count("--batch") > 0) return run_batch(arguments);
    if (convert && arguments.model.empty()) throw CLI::RequiredError("MODEL or --batch");
    if (convert) return run_convert(arguments);
    if (toonnx) return run_toonnx(arguments);
    if (optimize) return run_optimize(arguments);
    if (tojson) return run_tojson(arguments);
    if (check) return run_check(arguments);
    if (info) return run_info(arguments);
    if (draw) return run_draw(arguments);
    if (layers) return run_layers(arguments);
    throw CLI::RequiredError("A command, such as convert, check or info,");
  });
}

}  // namespace
}  // namespace netc::app

int main(int argc, char** argv) { return netc::app::run_netc(argc, argv); }
