#include <sstream>

#include "apps/workspace.h"

namespace netc::test {
namespace {

TEST_CASE("the shared library exports only what the public headers name", "[api]") {
  std::string headers;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(project_file("include/netc"))) {
    if (entry.is_regular_file()) headers += contents_of(entry.path());
  }
  // Of each symbol, the class or the function that it belongs to.
  const std::string names = Workspace()
                                .succeed("nm -DCj --defined-only '" NETC_SHARED_LIBRARY
                                         R"(' | sed -E 's/^([a-z ]+ for )?(netc::|(netc_))(\w+).*/\3\4/')")
                                .out;
  CHECK_THAT(names, mentions("\nSession\n"));
  CHECK_THAT(names, mentions("\nnetc_session_run\n"));
  std::istringstream lines(names);
  for (std::string name; std::getline(lines, name);) {
    INFO(name);
    CHECK(headers.find(' ' + name) != std::string::npos);
  }
}

}  // namespace
}  // namespace netc::test
