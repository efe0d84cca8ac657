#pragma once

#include <string>
#include <string_view>

namespace netc {

// Runs Graphviz's dot program, and gives the picture in a format such as "svg". Throws if it is missing or fails.
std::string run_graphviz(std::string_view dot, const std::string& format);

}  // namespace netc
