#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "netc/pictures/sources.h"
#include "netc/summary_json.h"

namespace netc {

// The pictures that have a line of results, in 32 bytes each. One that is listed twice needs two lines.
class DonePictures {
 public:
  struct Line {
    std::uint64_t name_hash = 0;
    Index truth = 0;
    Index bytes = 0;  // These two are 0 if the line does not say, as when the picture failed.
    std::uint64_t hash = 0;

    // Reads the file whole. One that cannot be read tells nothing.
    bool is_of_other_file(const PictureEntry& entry) const;
  };

  void add(const StoredAnswer& answer);
  // Call after the last add(), and again to free the lines that were claimed.
  void rewind();

  // A line with this picture's name and label that no earlier call took, or null.
  const Line* claim(const PictureEntry& entry);
  // Whether a line that nothing has claimed has this picture's name, but another label.
  bool has_other_label(const PictureEntry& entry) const;

 private:
  static constexpr Index kNoTruth = std::numeric_limits<Index>::min();

  std::span<const Line> lines_named(const std::string& name) const;

  std::vector<Line> lines_;
  std::vector<bool> claimed_;
};

}  // namespace netc
