#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "jobs/sources.h"
#include "jobs/summary_json.h"

namespace netc {

// The pictures that have a line of results, in about 56 bytes each. One that is listed twice needs two lines.
class DonePictures {
 public:
  void add(const StoredAnswer& answer);

  // Finds each line's picture, after the last add(). Returns how many lines have none. Throws if a line was made from
  // other contents or with another label than its picture has now.
  Index match(const PictureSet& pictures);

  // After match(): whether this picture has a line that no earlier call took.
  bool claim(const PictureEntry& entry);
  // After match(): whether the line of another file has this picture's name.
  bool is_name_taken(const PictureEntry& entry) const;

 private:
  static constexpr Index kNoTruth = std::numeric_limits<Index>::min();

  struct Line {
    std::uint64_t id = 0;
    std::uint64_t name = 0;      // A hash, as are the next two.
    std::uint64_t copy = 0;      // Of the name without its folder, and the contents.
    std::uint64_t contents = 0;  // 0 if the picture failed.
    Index truth = 0;
    bool is_claimed = false;
  };
  using Key = std::uint64_t Line::*;

  Index match_by(Key key, const PictureSet& pictures, std::vector<bool>& is_matched);
  void sort_by(Key key);
  std::span<Line> lines_like(const PictureEntry& entry);
  Line* claim_line(const PictureEntry& entry);

  std::vector<Line> lines_;
  Key key_ = &Line::id;               // What they are sorted by.
  std::vector<std::size_t> by_name_;  // Positions among them.
};

}  // namespace netc
