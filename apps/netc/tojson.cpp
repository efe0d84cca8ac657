#include "base/file.h"
#include "commands.h"
#include "common/console.h"
#include "common/result_files.h"

namespace netc::app {

bool run_tojson(const Arguments& arguments) {
  const ModelFiles files = name_model(arguments.model);
  ModelOptions options = arguments.options;
  if (!format_of(files).is_converted) options.fuse = arguments.fused;
  const ModelData model = ModelData::outline(files, options);
  const std::string json = arguments.fused ? model.operations_json() : model.layers_json();
  if (arguments.output.empty()) {
    print(json);
  } else {
    ResultFiles(model.sources()).claim(arguments.output, ".json");
    write_file(arguments.output, json);
  }
  return true;
}

}  // namespace netc::app
