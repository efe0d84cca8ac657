#include <bit>
#include <cmath>
#include <cstring>

#include "cpu/harness.h"
#include "cpu/simd/int16.h"
#include "support/catch.h"

namespace netc::test {
namespace {

namespace simd = cpu::simd;

// A segment, unpacked from words that lie so far apart.
class Unpacked {
 public:
  Unpacked(const float* words, Index stride, Index values)
      : scale_(words[simd::kScaleWord * stride]),
        correction_(std::bit_cast<std::uint32_t>(words[simd::kCorrectionWord * stride])),
        integers_(2 * simd::words_for(values)) {
    for (Index i = 0; i < simd::words_for(values); ++i)
      std::memcpy(&integers_[2 * i], words + (simd::kHeaderWords + i) * stride, sizeof(float));
  }

  // Whether each integer is the nearest to its value, and those past the last are zero.
  bool stands_for(const float* values, Index stride, Index count) const {
    for (Index i = 0; i < std::ssize(integers_); ++i) {
      if (!(std::abs(integers_[i] - (i < count ? values[i * stride] / scale_ : 0)) <= 0.51)) return false;
    }
    return true;
  }

  // Corrections wrap around, as the sums do on their way.
  bool is_corrected() const {
    std::uint32_t sum = correction_;
    for (std::size_t i = 0; i < integers_.size(); i += 4)
      sum += static_cast<std::uint32_t>(integers_[i] * integers_[i + 2] + integers_[i + 1] * integers_[i + 3]);
    return sum == 0;
  }

  double length() const {
    double squares = 0;
    for (const double integer : integers_) squares += integer * integer;
    return std::sqrt(squares);
  }

  Index largest() const { return std::max<Index>(std::ranges::max(integers_), -std::ranges::min(integers_)); }

 private:
  double scale_;
  std::uint32_t correction_;
  std::vector<std::int16_t> integers_;
};

TEST_CASE("rows of every length are quantized to their full range, and nothing beside them is touched", "[int16]") {
  static constexpr float kUntouched = 7;
  on_every_target([] {
    if (!has_int16()) return;
    const bool corrects = simd::current_target().int16 == simd::Int16Unit::kVnniAndAdders;
    for (Index values = 1; values <= simd::kMostSegmentValues; ++values) {
      const Index rows = 1 + values * 7 % (values < 100 ? 53 : 29);
      const Index stride = simd::kHeaderWords + simd::words_for(values) + 1;
      Tensor x = random_tensor({rows, values + 1}, values);
      const std::span<float> inputs = x.writable();
      // Neighbours differ in size, some beyond the range of their squares, and a NaN lies between them.
      const std::array sizes{1.0F, 1e-3F, 1e25F, 300.0F, 1e-25F};
      for (Index i = 0; i < std::ssize(inputs); ++i)
        inputs[i] *= i % (values + 1) == values ? NAN : sizes[i / (values + 1) % (values % 3 == 0 ? 5 : 2)];
      std::vector<float> words(rows * stride, kUntouched);
      const Index first = values % 5 == 0 ? rows - 1 : 0;
      const Index direction = first > 0 ? -1 : 1;
      simd::quantize_rows({.rows = rows,
                           .values = values,
                           .input = &inputs[first * (values + 1)],
                           .input_stride = direction * (values + 1),
                           .output = &words[first * stride],
                           .output_stride = direction * stride,
                           .corrects = corrects});
      Index right = 0;
      for (Index row = 0; row < rows; ++row) {
        const Unpacked segment(&words[row * stride], 1, values);
        if (segment.stands_for(&inputs[row * (values + 1)], 1, values) && (!corrects || segment.is_corrected()) &&
            std::abs(segment.length() - simd::kInputLength) <= simd::kRoundingLength &&
            words[(row + 1) * stride - 1] == kUntouched) {
          ++right;
        }
      }
      CAPTURE(values);
      CHECK(right == rows);
    }
  });
}

TEST_CASE("each column of weights is quantized up to the nearer of its two bounds", "[int16]") {
  const Index rows = GENERATE(1, 2, 3, 5, 70, 255, 256);
  const float low = GENERATE(-1.0F, 0.9F);
  constexpr Index kWidth = 16;
  const Tensor weights = random_tensor({rows, kWidth}, 1, low);
  on_every_target([&] {
    if (!has_int16()) return;
    std::vector<float> words((simd::kHeaderWords + simd::words_for(rows)) * kWidth);
    simd::quantize_columns(weights.data(), rows, kWidth, words.data());
    for (Index column = 0; column < kWidth; ++column) {
      CAPTURE(rows, low, column);
      const Unpacked segment(&words[column], kWidth, rows);
      CHECK(segment.stands_for(weights.data() + column, kWidth, rows));
      CHECK(segment.is_corrected());
      CHECK(segment.largest() <= simd::kLargestWeight);
      const double room = simd::kWeightLength - segment.length();
      CHECK(room >= -simd::kRoundingLength);
      CHECK((segment.largest() == simd::kLargestWeight || room <= simd::kRoundingLength));
    }
  });
}

}  // namespace
}  // namespace netc::test
