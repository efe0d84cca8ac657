#include "data/raw.h"

#include "base/bytes.h"
#include "support/catch.h"
#include "support/scratch_folder.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

TEST_CASE("a raw file holds any whole number of items") {
  const ScratchFolder folder;
  const Tensor tensor = ramp({GENERATE(1, 2, 5), 3, 2});
  check_close(read_raw(folder.write("x.bin", bytes_of(tensor.values())), {2, 3, 2}), tensor, 0);
}

TEST_CASE("a raw file of another size is refused with both sizes") {
  const ScratchFolder folder;
  const int size = GENERATE(0, 23, 28);
  const auto path = folder.write("x.bin", std::string(size, 0));
  CHECK_THAT(error_of([&] {
               read_raw(path, {2, 3, 2});
             }),
             mentions("x.bin") && mentions(fmt::format("has {} bytes", size)) && mentions("24 bytes"));
  CHECK_THAT(error_of([&] { read_raw(path, {}); }), mentions("one float32"));
}

}  // namespace
}  // namespace netc::test
