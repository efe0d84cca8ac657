#include "api/file_kind.h"
#include "commands.h"
#include "common/console.h"
#include "common/result_files.h"
#include "describe.h"

namespace netc::app {
namespace {

std::string describe_fusion(const ModelData& model) {
  const std::string layers = count_of(std::ssize(model.layers()), "layer");
  if (!model.fusion()) return layers + "; nothing was fused\n";
  const FusionReport& fusion = *model.fusion();
  std::string text = fmt::format("{} lowered to {}, fused to {}\n", layers, count_of(fusion.nodes_before, "operation"),
                                 fusion.nodes_after);
  for (const auto& [count, what] : {std::pair{fusion.folded_into_weights, "folded into weights"},
                                    {fusion.residuals, "fused as a residual addition"},
                                    {fusion.activations, "fused as an activation"},
                                    {fusion.merged, "merged into an elementwise chain"},
                                    {fusion.identities, "dropped for changing nothing"},
                                    {fusion.sparse, "stored with sparse weights"}}) {
    if (count > 0) text += fmt::format("  {} {}\n", count, what);
  }
  return text;
}

}  // namespace

Model load_to_write(const Arguments& arguments) {
  ModelData model = ModelData::load(name_model(arguments.model), arguments.options);
  if (arguments.options.fuse) model.fuse();  // A .netc file may have been stored unfused.
  return share(std::move(model));
}

std::filesystem::path output_path(const Arguments& arguments, const std::string& extension) {
  return arguments.output.empty() ? model_stem(arguments.model.front()) + extension : arguments.output.native();
}

bool run_convert(const Arguments& arguments) {
  if (arguments.format != Format::kOnnx && (arguments.onnx.dynamic || arguments.onnx.raw_detections))
    fail(ErrorKind::kUsage, "--dynamic and --raw-detections need --format=onnx");
  const PictureOptions& images = arguments.options.pictures;
  if (arguments.format != Format::kNetc && (preprocesses(images) || !images.labels_file.empty()))
    fail(ErrorKind::kUsage,
         "only a .netc file stores preprocessing and labels; leave those out, or leave out --format");
  if (!arguments.batch.empty()) return run_batch(arguments);
  if (arguments.model.empty()) fail(ErrorKind::kUsage, "MODEL or --batch is required; see netc convert --help");
  if (arguments.format == Format::kOnnx) return run_toonnx(arguments);
  if (arguments.format == Format::kJson) {
    Arguments to_file = arguments;
    to_file.output = output_path(arguments, ".json");
    run_tojson(to_file);
    print(wrote_line(to_file.output));
    return true;
  }
  const Model model = load_to_write(arguments);
  const std::filesystem::path output = output_path(arguments, ".netc");
  ResultFiles(internals(model).sources()).claim(output, ".netc");
  model.save(output);
  print(fmt::format("{}{}{}{}", describe_ports(model), describe_images(model), describe_fusion(internals(model)),
                    wrote_line(output)));
  return true;
}

}  // namespace netc::app
