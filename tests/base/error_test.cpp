#include "base/error.h"

#include "support/catch.h"

namespace netc::test {
namespace {

TEST_CASE("a message keeps its cause after a name that holds a zero byte") {
  const Location place{"net.prototxt", 3, std::string("a\0b", 3)};
  CHECK(error_of([&] { within(place, [] { fail(ErrorKind::kModel, "the cause"); }); }) ==
        "net.prototxt:3: layer 'a?b': the cause");
}

}  // namespace
}  // namespace netc::test
