#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace netc {

// The folders of the control groups whose limits bind this process: its own and those above it, in version 2's
// hierarchy and in version 1's for `controller`. Inside a container, some of them may not exist.
std::vector<std::filesystem::path> control_groups(std::string_view controller);

}  // namespace netc
