#include "netc/pictures/done_pictures.h"

#include <algorithm>

#include "base/file.h"
#include "base/hash.h"
#include "netc/printable.h"

namespace netc {

bool DonePictures::Line::is_of_other_file(const PictureEntry& entry) const {
  if (bytes == 0) return false;
  try {
    const FileBytes file(entry.path);
    return bytes != std::ssize(file.bytes()) || (hash != 0 && hash != hash_bytes(file.bytes()));
  } catch (const Error&) {
    return false;
  }
}

void DonePictures::add(const StoredAnswer& answer) {
  lines_.push_back(
      {hash_bytes(answer.file), answer.truth.value_or(kNoTruth), answer.bytes.value_or(0), answer.hash.value_or(0)});
}

void DonePictures::rewind() {
  // Stable, since two lists may give two files one name.
  std::ranges::stable_sort(lines_, {}, [](const Line& line) { return std::pair(line.name_hash, line.truth); });
  claimed_.assign(lines_.size(), false);
}

std::span<const DonePictures::Line> DonePictures::lines_named(const std::string& name) const {
  if (lines_.empty()) return {};
  const std::uint64_t hash = hash_bytes(valid_utf8(name));
  return {std::ranges::lower_bound(lines_, hash, {}, &Line::name_hash),
          std::ranges::upper_bound(lines_, hash, {}, &Line::name_hash)};
}

const DonePictures::Line* DonePictures::claim(const PictureEntry& entry) {
  const std::span<const Line> named = lines_named(entry.name);
  const Index truth = entry.truth.value_or(kNoTruth);
  const auto end = std::ranges::upper_bound(named, truth, {}, &Line::truth);
  const auto free = std::partition_point(std::ranges::lower_bound(named, truth, {}, &Line::truth), end,
                                         [&](const Line& line) -> bool { return claimed_[&line - lines_.data()]; });
  if (free == end) return nullptr;
  claimed_[&*free - lines_.data()] = true;
  return &*free;
}

bool DonePictures::has_other_label(const PictureEntry& entry) const {
  return std::ranges::any_of(lines_named(entry.name), [&](const Line& line) {
    return line.truth != entry.truth.value_or(kNoTruth) && !claimed_[&line - lines_.data()];
  });
}

}  // namespace netc
