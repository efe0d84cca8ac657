#include "reference/check.h"

namespace netc::test {
namespace {

TEST_CASE("LRN uses k, and divides by its full size at the edges") {
  const Tensor x({1, 3, 1, 1}, {1, 2, 3});
  check_gives(op::Lrn{.size = 3, .alpha = 3, .beta = 1, .k = 2}, {x},
              {Tensor({1, 3, 1, 1}, {1.0F / 7, 2.0F / 16, 3.0F / 15})});
  check_gives(op::Lrn{.size = 61, .alpha = 61, .beta = 0.5F, .k = 2}, {x},
              {Tensor({1, 3, 1, 1}, {0.25F, 0.5F, 0.75F})});
}

TEST_CASE("softmax works along its axis, on values of any size") {
  check_gives(op::Softmax{}, {Tensor({1, 2, 2}, {1000, 0, 1000, 1.0986123F})},
              {Tensor({1, 2, 2}, {0.5F, 0.25F, 0.5F, 0.75F})});
}

TEST_CASE("a reduction covers any set of axes") {
  check_gives(op::Reduce{.axes = {0, 2}}, {ramp({2, 2, 2})}, {Tensor({1, 2, 1}, {10, 18})});
  check_gives(op::Reduce{op::Reduction::kMean, {0, 1}, false}, {ramp({2, 3})}, {Tensor({}, {2.5F})});
}

TEST_CASE("top-k gives ties to the higher index, and shows NaN first") {
  check_gives(op::TopK{.axis = 0, .k = 2}, {Tensor({3, 2}, {5, 1, 2, NAN, 5, 3})},
              {Tensor({2, 2}, {5, NAN, 5, 3}), Tensor({2, 2}, {2, 1, 0, 2})});
}

}  // namespace
}  // namespace netc::test
