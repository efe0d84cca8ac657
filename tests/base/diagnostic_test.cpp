#include "base/option_names.h"
#include "support/catch.h"

namespace netc::test {
namespace {

TEST_CASE("the pattern divides cause and remedy, and no argument does") {
  const Diagnostic both = diagnose("'{}' has {:.1f}; rename '{}'", "a; b", 0.25F + 1, "c; d");
  CHECK(both.cause.spell(as_flag) == "'a; b' has 1.2");
  CHECK(both.remedy.spell(as_flag) == "rename 'c; d'");
  CHECK_FALSE(both.option().has_value());
  CHECK(diagnose("'{}' is unknown", "a; b").remedy.empty());
  CHECK(Diagnostic("it has a '{'; remove it").remedy.spell(as_flag) == "remove it");
}

TEST_CASE("an error keeps its options typed as it gains a location") {
  const OptionUse size{Option::kInputShape, "1,3", "data"};
  const Error error =
      Error(ErrorKind::kModel, diagnose("{} names {} blobs; use {}", Option::kOutputs, 2, size), {.layer = "fc"})
          .within({"net.prototxt", 7});
  CHECK(error.diagnostic().option() == Option::kInputShape);
  CHECK(with_flags(error) == "net.prototxt:7: layer 'fc': --output-blob names 2 blobs; use --input-shape data=1,3");
  CHECK(error.cause() == R"(ModelOptions::outputs names 2 blobs; use ModelOptions::input_shapes["data"] = 1,3)");
  CHECK(as_member({Option::kVideo}) == "the command line's --video");
}

TEST_CASE("every option has its names") {
  for (int number = 0; number <= static_cast<int>(Option::kVideo); ++number)
    CHECK(option_names(static_cast<Option>(number)).option == static_cast<Option>(number));
}

}  // namespace
}  // namespace netc::test
