#include "mutation.h"

#include <array>
#include <cmath>

#include "exercise.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace netc::fuzz {

Index Dice::integer() {
  constexpr std::array<Index, 9> kEdges = {255,       46341,      65536,     1 << 30,  INT32_MAX,
                                           INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN};
  if (below(5) == 0) return one_of(kEdges);
  return below(4) == 0 ? below(70) : below(8) - 2;
}

float Dice::real() {
  constexpr std::array<float, 8> kEdges = {0.5F, 1e-40F, 1e-9F, 3e38F, -3e38F, INFINITY, -INFINITY, NAN};
  return below(2) == 0 ? one_of(kEdges) : static_cast<float>(integer());
}

std::size_t mutate(std::uint8_t* data, std::size_t size, std::size_t max_size, unsigned seed,
                   std::string (*edit)(std::string_view input, Dice& dice)) {
  Dice dice(seed);
  std::string edited;
  if (dice.below(4) != 0) allow_refusal([&] { edited = edit(as_text(data, size), dice); });
  if (edited.empty() || edited.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  return edited.copy(reinterpret_cast<char*>(data), max_size);
}

}  // namespace netc::fuzz
