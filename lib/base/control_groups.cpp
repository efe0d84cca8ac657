#include "base/control_groups.h"

#include <fmt/core.h>

#include <fstream>
#include <string>

namespace netc {

std::vector<std::filesystem::path> control_groups(std::string_view controller) {
  namespace fs = std::filesystem;
  std::vector<fs::path> folders;
  std::ifstream file("/proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(file, id, ':') && std::getline(file, controllers, ':') && std::getline(file, group);) {
    const bool unified = controllers.empty();
    if (!unified && fmt::format(",{},", controllers).find(fmt::format(",{},", controller)) == std::string::npos)
      continue;
    folders.push_back(fs::path("/sys/fs/cgroup") / (unified ? "" : controller));
    for (const fs::path& level : fs::path(group).relative_path()) folders.push_back(folders.back() / level);
  }
  return folders;
}

}  // namespace netc
