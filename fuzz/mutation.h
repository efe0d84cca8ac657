#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

#include "base/shape.h"

// Most changes of bytes die in the parser. A fuzzer that also edits with the format in mind reaches the shape rules
// and the kernels.
namespace netc::fuzz {

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  Index below(Index count) { return static_cast<Index>(random_() % count); }

  template <class Range>
  auto& one_of(Range& range) {
    return range[below(std::ssize(range))];
  }

  // Mostly small, and otherwise at the edge of a type.
  Index integer();
  float real();

 private:
  std::minstd_rand random_;
};

// The body of a custom mutator: by chance either `edit`, which may throw an Error, or libFuzzer's own mutation.
std::size_t mutate(std::uint8_t* data, std::size_t size, std::size_t max_size, unsigned seed,
                   std::string (*edit)(std::string_view input, Dice& dice));

}  // namespace netc::fuzz
