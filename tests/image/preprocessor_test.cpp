#include "image/preprocessor.h"

#include <random>

#include "support/catch.h"
#include "support/pictures.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

using Values = std::vector<float>;

Values input_from(const Picture& picture, const Preprocessor& preprocessor) {
  Values values(element_count(preprocessor.shape_for(picture.size)));
  preprocessor.write(picture, values);
  return values;
}

TEST_CASE("resizing gives the values that OpenCV 4's blobFromImage gave") {
  Picture picture({7, 5}, 1);
  for (int i = 0; i < 35; ++i) picture.bytes[i] = i * i * 7 % 256;
  CHECK(input_from(picture, {{}, {1, 1, 2, 3}}) == Values{119, 157, 210, 85, 162, 168});
  CHECK(input_from(picture, {{.resize = ResizeMode::kCrop}, {1, 1, 3, 3}}) ==
        Values{42, 37, 102, 74, 0, 224, 116, 143, 42});
  CHECK(input_from(picture, {{}, {1, 1, 2, 8}}) ==
        Values{65, 130, 79, 109, 126, 130, 216, 182, 39, 96, 122, 147, 98, 56, 157, 218});
}

TEST_CASE("at any sizes, each value is that of the place which the placement names") {
  std::mt19937 bits(7);
  const auto side = [&] { return static_cast<Index>(1 + bits() % 40); };
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    const Picture picture = noise_picture({side(), side()}, 3, seed);
    const Size input{side(), side()};
    const Preprocessor preprocessor(
        {.color = ColorMode::kRgb, .resize = seed % 2 ? ResizeMode::kCrop : ResizeMode::kStretch},
        {1, 3, input.height, input.width});
    const Values values = input_from(picture, preprocessor);
    const Placement seen = preprocessor.place(picture.size);
    double worst = 0;
    for (Index i = 0; i < std::ssize(values); ++i) {
      const auto position = [](Index pixel, Index pixels, double start, double length, Index whole) {
        return std::clamp<double>(start + (pixel + 0.5) * length / pixels - 0.5, 0, whole - 1);
      };
      const double x = position(i % input.width, input.width, seen.left, seen.width, picture.size.width);
      const Index line = i / input.width % input.height;
      const double y = position(line, input.height, seen.top, seen.height, picture.size.height);
      const Index channel = i / input.area();
      const auto across = [&](double row) {
        const auto at = [&](double column) -> double { return picture.at(column, row)[channel]; };
        return std::lerp(at(std::floor(x)), at(std::ceil(x)), x - std::floor(x));
      };
      worst = std::max(worst,
                       std::abs(values[i] - std::lerp(across(std::floor(y)), across(std::ceil(y)), y - std::floor(y))));
    }
    CAPTURE(seed);
    CHECK(worst <= 1);
  }
}

TEST_CASE("the mean and the scale are in the net's order of colours, and can be undone") {
  const Picture picture = plain_picture({2, 2}, {10, 20, 30});
  Preprocessing settings{.mean = as_mean(Tensor({3}, {1, 2, 3})), .scale = {1, 2, 4}};
  CHECK(input_from(picture, {{}, {8, 3, 1, 2}}) == Values{30, 30, 20, 20, 10, 10});
  const Preprocessor bgr(settings, {1, 3, 1, 2});
  CHECK(input_from(picture, bgr) == Values{29, 29, 36, 36, 28, 28});
  CHECK(bgr.restore(input_from(picture, bgr), {2, 1}).bytes == Bytes{10, 20, 30, 10, 20, 30});
  CHECK(bgr.describe() == "stretched to 2x1, BGR, mean 1,2,3, scale 1,2,4");
  settings.color = ColorMode::kRgb;
  CHECK(input_from(picture, {settings, {1, 3, 1, 2}}) == Values{9, 9, 36, 36, 108, 108});
}

TEST_CASE("three values of a mean are the channels', whichever axis they lie along") {
  const Shape shape = GENERATE(Shape{1, 3}, Shape{3, 1}, Shape{1, 1, 3}, Shape{1, 1, 1, 3}, Shape{1, 3, 1, 1});
  const Preprocessor preprocessor({.mean = as_mean(Tensor(shape, {1, 2, 6}))}, {1, 3, 1, 2});
  CHECK(input_from(plain_picture({2, 2}, {0, 0, 0}), preprocessor) == Values{-1, -1, -2, -2, -6, -6});
}

TEST_CASE("a mean picture gives its centre, or its average if it is too small") {
  const Picture black = plain_picture({4, 4}, {0});
  const Preprocessing settings{.mean = as_mean(ramp({4, 4}))};
  CHECK(input_from(black, {settings, {1, 1, 2, 2}}) == Values{-5, -6, -9, -10});
  CHECK(input_from(black, {settings, {1, 1, 1, 5}}) == Values(5, -7.5F));
}

TEST_CASE("a net keeps a picture's size if asked to, or if its own is a placeholder") {
  CHECK(Preprocessor({.resize = ResizeMode::kNone}, {4, 3, 8, 8}).shape_for({5, 6}) == Shape{1, 3, 6, 5});
  CHECK(Preprocessor({}, {1, 3, 1, 1}).shape_for({5, 6}) == Shape{1, 3, 6, 5});
}

TEST_CASE("settings that do not suit the input are refused") {
  const auto cause = [](const Preprocessing& settings, const Shape& shape) {
    return error_of([&] { Preprocessor(settings, shape); });
  };
  CHECK_THAT(cause({}, {1, 784}), mentions("1x784"));
  CHECK_THAT(cause({}, {1, 4, 2, 2}), mentions("1x4x2x2"));
  CHECK_THAT(cause({.color = ColorMode::kGray}, {1, 3, 2, 2}), mentions("--color=gray"));
  CHECK_THAT(cause({.scale = {1, 2, 3}}, {1, 1, 2, 2}), mentions("--scale"));
  CHECK_THAT(cause({.mean = as_mean(ramp({3}))}, {1, 1, 2, 2}), mentions("--mean"));
  CHECK_THAT(error_of([] { as_mean(ramp({8, 8, 3})); }), mentions("8x8x3"));
  CHECK_THAT(error_of([] { as_mean(ramp({3, 1, 8, 8})); }), mentions("3x1x8x8"));
}

}  // namespace
}  // namespace netc::test
