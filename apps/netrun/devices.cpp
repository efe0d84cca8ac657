#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/device.h"
#include "common/console.h"
#include "common/json.h"
#include "modes.h"

namespace netc::app {

void print_devices(bool as_json) {
  std::vector<TableRow> rows;
  Json list = Json::array();
  for (const ListedDevice& device : list_devices()) {
    rows.push_back({fmt::format("{}", fmt::join(device.names, ", ")), device.description});
    list.push_back({{"names", device.names}, {"description", device.description}});
  }
  print(as_json ? json_text({{"devices", list}}) : format_table(rows, "<<"));
}

}  // namespace netc::app
