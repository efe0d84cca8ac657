#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/model_files.h"
#include "base/shape.h"

namespace netc {

struct ImageEntry {
  std::string name;  // For the results, in UTF-8. No other file of the job has it.
  std::filesystem::path path;
  std::optional<Index> truth;
  std::string error;     // Set if it is known already that it cannot be read.
  std::uint64_t id = 0;  // A hash of the path that is the same however its folder is spelt.
};

// Gives one after another, and then nothing.
using ImageSource = std::function<std::optional<ImageEntry>()>;

// Whether it is a folder, or is named as a list of images is.
bool holds_many_images(const std::filesystem::path& path);

// The images of a job. Few of their entries are held at a time, however many there are.
class ImageSet {
 public:
  // Each place is a folder, a list or an image. A list's paths start at `root` or, if that is empty, beside the list
  // or else in the current folder. Throws if there is no image, or if a place or the root is mistyped.
  ImageSet(Paths places, std::filesystem::path root);

  Index count() const { return count_; }
  // A sentence for each thing that may hold images and gives none.
  const std::vector<std::string>& passed_over() const { return passed_over_; }

  // It throws, rather than end, if its images were not those that were counted.
  ImageSource open() const;

 private:
  Paths places_;
  std::filesystem::path root_;
  Index count_ = 0;
  std::uint64_t checksum_ = 0;
  std::vector<std::string> passed_over_;
};

// Tells all paths apart in UTF-8: one that is not UTF-8 has its bytes past ASCII as \xNN, and "\x" becomes "\x5cx".
std::string image_name(std::string_view path);

}  // namespace netc
