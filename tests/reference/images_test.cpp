#include <limits>

#include "reference/check.h"

namespace netc::test {
namespace {

TEST_CASE("padding never wins a maximum, and the mask holds the first one") {
  const op::Pool pool = {.kernel = {2, 3}, .strides = {1, 2}, .pads = {0, 1}, .mask = true};
  check_gives(pool, {Tensor({1, 1, 2, 4}, {-5, -3, -9, -8, -3, -4, -1, -7})},
              {Tensor({1, 1, 1, 3}, {-3, -1, -7}), Tensor({1, 1, 1, 3}, {1, 6, 7})});
}

TEST_CASE("an average counts declared padding, but not the overhang from rounding up") {
  const op::Pool pool = {.method = op::Pooling::kAverage, .kernel = {1, 3}, .strides = {1, 2}, .pads = {0, 1}};
  check_gives(pool, {Tensor::filled({1, 1, 1, 4}, 6)}, {Tensor({1, 1, 1, 3}, {4, 6, 3})});
}

TEST_CASE("a window wholly outside the input gives the lowest float") {
  const op::Pool pool = {.kernel = {1, 1}, .strides = {2, 2}, .pads = {0, 0}};
  CHECK(values_of(reference::evaluate(pool, std::vector{ramp({1, 1, 1, 4})})[0]) ==
        std::vector<float>{0, 2, std::numeric_limits<float>::lowest()});
}

TEST_CASE("bins set the window from the input's size") {
  check_gives(op::Pool{.method = op::Pooling::kAverage, .bins = 1}, {ramp({1, 2, 2, 3})},
              {Tensor({1, 2, 1, 1}, {2.5F, 8.5F})});
  check_gives(op::Pool{.bins = 2}, {ramp({1, 1, 3, 4})}, {Tensor({1, 1, 2, 2}, {1, 3, 9, 11})});
}

TEST_CASE("resizing repeats pixels, or blends them with aligned corners") {
  const Tensor x({1, 1, 2, 2}, {0, 3, 10, 13});
  check_gives(op::Resize{.zoom = 2}, {ramp({1, 1, 1, 2})}, {Tensor({1, 1, 2, 4}, {0, 0, 1, 1, 0, 0, 1, 1})});
  const op::Resize bilinear = {.sampling = op::Sampling::kBilinear};
  check_gives(bilinear, {x, Tensor::shape_only({1, 1, 3, 4})},
              {Tensor({1, 1, 3, 4}, {0, 1, 2, 3, 5, 6, 7, 8, 10, 11, 12, 13})});
  check_gives(bilinear, {x, Tensor::shape_only({1, 1, 1, 1})}, {Tensor({1, 1, 1, 1}, {0.0F})});
}

}  // namespace
}  // namespace netc::test
