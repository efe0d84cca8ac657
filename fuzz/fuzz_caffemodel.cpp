#include "exercise.h"

namespace netc::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::filesystem::path caffemodel = as_file(as_text(data, size));
  caffe::identify_file(caffemodel);
  exercise_caffe({.caffemodel = caffemodel});
  exercise_caffe({.prototxt = NETC_FUZZ_SEEDS "/stored_weights.prototxt", .caffemodel = caffemodel});
  return 0;
}

}  // namespace netc::fuzz
