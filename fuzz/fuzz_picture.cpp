#include "exercise.h"
#include "image/picture_file.h"
#include "image/preprocessor.h"

namespace netc::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Preprocessor preprocessor({.resize = ResizeMode::kCrop}, {1, 3, 5, 7});
  std::array<float, Index{3} * 5 * 7> input{};
  allow_refusal([&] { preprocessor.write(decode_picture(as_text(data, size), 3), input); });
  return 0;
}

}  // namespace netc::fuzz
