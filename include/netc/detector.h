#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "netc/picture_input.h"
#include "netc/session.h"

namespace netc {

// The least score of a detection in a picture, unless another is asked for.
inline constexpr float kPictureThreshold = 0.5F;

struct Detection {
  Index image = 0;
  Index label = 0;
  float score = 0;
  std::array<float, 4> box{};  // Left, top, right and bottom.
  std::string name;            // Empty without labels.
};

// From a picture to its boxes, in its own pixels and cut to its edges, the best first. Many threads may use one.
class NETC_API Detector {
 public:
  // Throws unless the net takes one picture and gives detections.
  explicit Detector(Session session);

  // A JPEG or PNG file.
  std::vector<Detection> in_file(const std::filesystem::path& path, float threshold = kPictureThreshold) const;
  std::vector<Detection> in_pixels(const Pixels& pixels, float threshold = kPictureThreshold) const;

 private:
  Session session_;
  PictureInput input_;
  std::size_t output_;
};

}  // namespace netc
