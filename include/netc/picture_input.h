#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "netc/model.h"

namespace netc {

class Preprocessor;

// Rows of 8-bit pixels in the caller's memory.
struct Pixels {
  const std::uint8_t* data = nullptr;
  Index width = 0;
  Index height = 0;
  ColorMode color = ColorMode::kRgb;
  Index row_bytes = 0;  // From the start of one row to that of the next. 0 if there is no gap.
};

// Turns pictures into tensors for one input, as the model's PictureOptions say. Many threads may use one.
class NETC_API PictureInput {
 public:
  // By default, for the first input that has the axes of pictures. Throws if it cannot take them.
  explicit PictureInput(const Model& model, std::string_view input = {});

  // A JPEG or PNG file. These give a batch of one.
  Tensor from_file(const std::filesystem::path& path) const;
  Tensor from_pixels(const Pixels& pixels) const;

 private:
  friend class Detector;

  std::shared_ptr<const Preprocessor> preprocessor_;
};

}  // namespace netc
