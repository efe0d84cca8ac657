#include "exercise.h"

namespace netc::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::filesystem::path caffemodel = as_file(as_text(data, size));
  recognize_file(caffemodel);
  exercise_files({.weights = caffemodel});
  exercise_files({.net = NETC_FUZZ_SEEDS "/stored_weights.prototxt", .weights = caffemodel});
  return 0;
}

}  // namespace netc::fuzz
