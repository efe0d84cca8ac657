#include <fmt/core.h>

#include "apps/workspace.h"

#ifdef NETC_OCLGRIND
namespace netc::test {
namespace {

TEST_CASE("Oclgrind finds no race, no access out of bounds and no uninitialised read in the kernels") {
  // ThinLTO's pipeline stops before the pass that makes `freeze`, which Oclgrind's last check does not know.
  const std::string oclgrind = NETC_OCLGRIND
      " --log report --build-options -flto=thin --check-api --data-races --uniform-writes --uninitialized --max-errors "
      "3";
  const Workspace here;
  REQUIRE_THAT(here.succeed(oclgrind + " netrun --list-devices").out, mentions("Oclgrind"));
  const std::filesystem::path tests = std::filesystem::canonical("/proc/self/exe");
  const Outcome outcome = here.run(fmt::format("{} '{}' '[kernels]'", oclgrind, tests.native()));
  INFO(outcome.out << here.read("report"));
  CHECK(outcome.status == 0);
  CHECK(here.read("report").empty());
}

}  // namespace
}  // namespace netc::test
#endif
