#include "apps/small_net.h"
#include "cpu/backend.h"

namespace netc::test {
namespace {

TEST_CASE("netrun chooses the instruction set that Highway's own library would") {
  const Workspace here;
  write_small_net(here);
  CHECK(here.succeed("netrun model.prototxt --repeat=1 --threads=1 --json").json()["device"] ==
        make_cpu_backend(1)->description());
}

}  // namespace
}  // namespace netc::test
