#include "commands.h"
#include "common/console.h"
#include "common/json.h"
#include "formats/formats.h"

namespace netc::app {

bool run_layers(const Arguments& arguments) {
  std::vector<TableRow> rows{{"type", "origin", "remark"}};
  Json list = Json::array();
  for (const SupportedLayer& layer : supported_layers()) {
    rows.push_back({std::string(layer.type), std::string(layer.origin), std::string(layer.remark)});
    list.push_back({{"type", layer.type}, {"origin", layer.origin}, {"remark", layer.remark}});
  }
  print(arguments.json ? json_text({{"layers", list}}) : format_table(rows, "<<<"));
  return true;
}

}  // namespace netc::app
