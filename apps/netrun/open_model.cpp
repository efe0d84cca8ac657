#include "api/file_kind.h"
#include "common/console.h"
#include "files.h"

namespace netc::app {
namespace {

namespace fs = std::filesystem;

ModelFiles choose_model(std::span<const fs::path> named) {
  if (!named.empty()) return name_model(named);
  ModelFiles files{.netc = only_netc_file()};
  log_note("running " + files.netc.native());
  return files;
}

}  // namespace

Model open_model(std::span<const fs::path> files, const Paths& given, const Arguments& arguments) {
  ModelOptions options = arguments.options;
  ModelFiles chosen = choose_model(files);
  if (!arguments.top_diffs.empty()) {
    if (!chosen.netc.empty()) {
      throw Error(ErrorKind::kModel,
                  "--top-diff needs each layer's own weights, and this file is converted; give the prototxt and "
                  "caffemodel instead",
                  {chosen.netc});
    }
    options.fuse = false;  // The two passes are fused together.
  }
  if (arguments.wants_benchmark() && chosen.netc.empty()) options.fuse = false;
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
      advice = fmt::format(" ('{}' declares no size, and so took the image's: {})", inputs[i].name, to_string(*shape));
    }
    return shapes;
  };
  try {
    return load_model(std::move(chosen), options, hints);
  } catch (const Error& error) {
    throw Error(error.kind(), error.cause() + advice, error.location());
  }
}

}  // namespace netc::app
