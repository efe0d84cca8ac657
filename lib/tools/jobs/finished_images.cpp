#include "jobs/finished_images.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"

namespace netc {
namespace {

// 0 if it cannot be read, which tells nothing.
std::uint64_t hash_of_contents(const ImageEntry& entry) {
  try {
    return hash_bytes(FileBytes(entry.path).bytes());
  } catch (const Error&) {
    return 0;
  }
}

std::uint64_t hash_of_copy(std::string_view name, std::uint64_t contents) {
  return hash_bytes(name.substr(name.rfind('/') + 1)) ^ contents;
}

[[noreturn]] void refuse_line(const ImageEntry& entry, std::string_view fault) {
  fail(ErrorKind::kFile, "its line for '{}' {}; choose another file for these images, or delete that line", entry.name,
       fault);
}

}  // namespace

void FinishedImages::add(const StoredResult& result) {
  lines_.push_back({result.id, hash_bytes(result.file), hash_of_copy(result.file, result.hash), result.hash,
                    result.truth.value_or(kNoTruth)});
}

Index FinishedImages::match(const ImageSet& images) {
  Index unclaimed = std::ssize(lines_);
  std::vector<bool> is_matched;
  // The surest sign first. The other two follow images that have moved.
  for (const Key key : {&Line::id, &Line::name, &Line::copy}) {
    if (unclaimed > 0) unclaimed -= match_by(key, images, is_matched);
  }
  for (Line& line : lines_) line.is_claimed = false;
  sort_by(&Line::id);
  by_name_.resize(lines_.size());
  std::iota(by_name_.begin(), by_name_.end(), 0);
  std::ranges::sort(by_name_, {}, [&](std::size_t at) { return lines_[at].name; });
  return unclaimed;
}

// Each line that is claimed takes its image's id. Returns how many were.
Index FinishedImages::match_by(Key key, const ImageSet& images, std::vector<bool>& is_matched) {
  sort_by(key);
  const auto for_each_image = [&](const auto& visit) {
    const ImageSource next = images.open();
    for (std::size_t at = 0; const std::optional<ImageEntry> entry = next(); ++at) {
      if (at == is_matched.size()) is_matched.push_back(false);
      visit(*entry, at);
    }
  };
  Index claimed = 0;
  for_each_image([&](const ImageEntry& entry, std::size_t at) {
    Line* line = is_matched[at] ? nullptr : claim_line(entry);
    if (line == nullptr) return;
    if (const std::uint64_t now = line->contents == 0 ? 0 : hash_of_contents(entry); now != 0 && now != line->contents)
      refuse_line(entry, "was made from another image than " + entry.path.native());
    line->id = entry.id;
    is_matched[at] = true;
    ++claimed;
  });
  if (std::ranges::all_of(lines_, &Line::is_claimed)) return claimed;
  for_each_image([&](const ImageEntry& entry, std::size_t at) {
    if (is_matched[at] && key != &Line::id) return;
    const std::span<Line> alike = lines_like(entry);
    const auto spare = std::ranges::find(alike, false, &Line::is_claimed);
    if (spare == alike.end()) return;
    refuse_line(entry, spare->truth == entry.truth.value_or(kNoTruth) ? "is there more often than the image"
                                                                      : "was made with another label than it has now");
  });
  return claimed;
}

void FinishedImages::sort_by(Key key) {
  key_ = key;
  std::ranges::sort(lines_, {}, [&](const Line& line) { return std::tuple(line.*key, line.truth, !line.is_claimed); });
}

std::span<FinishedImages::Line> FinishedImages::lines_like(const ImageEntry& entry) {
  const std::uint64_t value = key_ == &Line::id     ? entry.id
                              : key_ == &Line::name ? hash_bytes(entry.name)
                                                    : hash_of_copy(entry.name, hash_of_contents(entry));
  return {std::ranges::lower_bound(lines_, value, {}, key_), std::ranges::upper_bound(lines_, value, {}, key_)};
}

FinishedImages::Line* FinishedImages::claim_line(const ImageEntry& entry) {
  const std::span<Line> alike = lines_like(entry);
  const Index truth = entry.truth.value_or(kNoTruth);
  const auto end = std::ranges::upper_bound(alike, truth, {}, &Line::truth);
  const auto free = std::partition_point(std::ranges::lower_bound(alike, truth, {}, &Line::truth), end,
                                         [](const Line& line) { return line.is_claimed; });
  if (free == end) return nullptr;
  free->is_claimed = true;
  return &*free;
}

bool FinishedImages::claim(const ImageEntry& entry) { return claim_line(entry) != nullptr; }

bool FinishedImages::is_name_taken(const ImageEntry& entry) const {
  const std::uint64_t name = hash_bytes(entry.name);
  const auto found = std::ranges::lower_bound(by_name_, name, {}, [&](std::size_t at) { return lines_[at].name; });
  return found != by_name_.end() && lines_[*found].name == name && lines_[*found].id != entry.id;
}

}  // namespace netc
