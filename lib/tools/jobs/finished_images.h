#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "jobs/image_set.h"
#include "jobs/result_json.h"

namespace netc {

// The images that have a line of results, in about 56 bytes each. One that is listed twice needs two lines.
class FinishedImages {
 public:
  void add(const StoredResult& result);

  // Finds each line's image, after the last add(). Returns how many lines have none. Throws if a line was made from
  // other contents or with another label than its image has now.
  Index match(const ImageSet& images);

  // After match(): whether this image has a line that no earlier call took.
  bool claim(const ImageEntry& entry);
  // After match(): whether the line of another file has this image's name.
  bool is_name_taken(const ImageEntry& entry) const;

 private:
  static constexpr Index kNoTruth = std::numeric_limits<Index>::min();

  struct Line {
    std::uint64_t id = 0;
    std::uint64_t name = 0;      // A hash, as are the next two.
    std::uint64_t copy = 0;      // Of the name without its folder, and the contents.
    std::uint64_t contents = 0;  // 0 if the image failed.
    Index truth = 0;
    bool is_claimed = false;
  };
  using Key = std::uint64_t Line::*;

  Index match_by(Key key, const ImageSet& images, std::vector<bool>& is_matched);
  void sort_by(Key key);
  std::span<Line> lines_like(const ImageEntry& entry);
  Line* claim_line(const ImageEntry& entry);

  std::vector<Line> lines_;
  Key key_ = &Line::id;               // What they are sorted by.
  std::vector<std::size_t> by_name_;  // Positions among them.
};

}  // namespace netc
