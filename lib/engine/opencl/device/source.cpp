#include "opencl/device/source.h"

#include <set>

namespace netc::opencl {
namespace {

void append_file(std::string_view name, std::set<std::string_view>& seen, std::string& source) {
  constexpr std::string_view kInclude = "#include \"";
  if (!seen.insert(name).second) return;
  std::string_view rest = embedded_file(name);
  for (std::size_t start = 0; (start = rest.find(kInclude)) != std::string_view::npos;) {
    source += rest.substr(0, start);
    rest.remove_prefix(start + kInclude.size());
    const std::size_t end = rest.find('"');
    append_file(rest.substr(0, end), seen, source);
    rest.remove_prefix(end + 1);
  }
  source += rest;
}

}  // namespace

std::string kernel_source(std::string_view kernel) {
  const std::string name = std::string(kernel) + ".cl";
  std::set<std::string_view> seen;
  std::string source;
  append_file(name, seen, source);
  return source;
}

}  // namespace netc::opencl
