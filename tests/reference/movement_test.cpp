#include "reference/check.h"

namespace netc::test {
namespace {

TEST_CASE("transposing takes each axis from where the order says") {
  check_gives(op::Transpose{{2, 0, 1}}, {ramp({2, 2, 3})}, {Tensor({3, 2, 2}, {0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11})});
}

TEST_CASE("transposing crosses the edges of its tiles") {
  std::vector<float> expected(2 * 131 * 70);
  for (int i = 0; i < std::ssize(expected); ++i) {
    const int source = i / (131 * 70) * 131 * 70 + i % 70 * 131 + i / 70 % 131;
    expected[i] = static_cast<float>(source);
  }
  check_gives(op::Transpose{{0, 2, 1}}, {ramp({2, 70, 131})}, {Tensor({2, 131, 70}, expected)});
}

TEST_CASE("splitting and joining undo each other") {
  const std::vector<Tensor> parts = {Tensor({2, 1}, {0.0F, 4}), Tensor({2, 2}, {1, 2, 5, 6}), Tensor({2, 1}, {3, 7})};
  check_gives(op::Split{.parts = 3, .points = {1, 3}}, {ramp({2, 4})}, parts);
  check_gives(op::Concat{}, parts, {ramp({2, 4})});
}

TEST_CASE("cropping starts at its offsets") {
  check_gives(op::Crop{.axis = 1, .before = {1, 2}}, {ramp({2, 2, 4}), Tensor::shape_only({9, 1, 2})},
              {Tensor({2, 1, 2}, {6, 7, 14, 15})});
  check_gives(op::Crop{.axis = 0, .before = {1}, .after = {2}}, {ramp({5})}, {Tensor({2}, {1, 2})});
}

TEST_CASE("Pad adds a constant, a reflection or the edge") {
  check_gives(op::Pad{0, {2}, {1}, op::Padding::kConstant, 9}, {ramp({3})}, {Tensor({6}, {9, 9, 0, 1, 2, 9})});
  check_gives(op::Pad{0, {2}, {1}, op::Padding::kReflect}, {ramp({3})}, {Tensor({6}, {2, 1, 0, 1, 2, 1})});
  check_gives(op::Pad{0, {1, 0}, {0, 1}, op::Padding::kEdge}, {ramp({2, 2})},
              {Tensor({3, 3}, {0, 1, 1, 0, 1, 1, 2, 3, 3})});
  check_gives(op::Pad{.axis = 1, .before = {1}}, {ramp({1, 2}), Tensor::shape_only({7, 4})},
              {Tensor({1, 4}, {0, 0, 1, 0})});
  const std::vector inputs{ramp({3})};
  CHECK_THAT(error_of([&] {
               reference::evaluate(op::Pad{0, {3}, {0}, op::Padding::kReflect}, inputs);
             }),
             mentions("too small"));
}

TEST_CASE("gathering picks along its axis, and refuses an index that is not on it") {
  check_gives(op::Gather{.axis = 1}, {ramp({2, 3}), Tensor({1, 2}, {2, 0})}, {Tensor({2, 1, 2}, {2, 0, 5, 3})});
  const std::vector<Tensor> inputs = {ramp({3}), Tensor({}, {GENERATE(-1.0F, 3.0F, 1e30F, NAN)})};
  CHECK_THAT(error_of([&] { reference::evaluate(op::Gather{}, inputs); }), mentions("outside 0 to 2"));
}

TEST_CASE("empty tensors pass through, and ones without values do not") {
  check_gives(op::Transpose{{1, 0}}, {ramp({0, 3})}, {ramp({3, 0})});
  check_gives(op::Concat{}, {ramp({2, 0}), ramp({2, 1})}, {ramp({2, 1})});
  check_gives(op::Softmax{}, {ramp({2, 0})}, {ramp({2, 0})});
  CHECK_THAT(error_of([] {
               reference::evaluate(op::Softmax{}, std::vector{Tensor::shape_only({1, 2})});
             }),
             mentions("no values"));
}

}  // namespace
}  // namespace netc::test
