#include "importer/messages.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <span>

namespace netc {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  constexpr std::size_t kLongest = 64;
  a = a.substr(0, kLongest);
  b = b.substr(0, kLongest);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j]));
      diagonal = std::exchange(row[j + 1], std::min({diagonal + (same ? 0 : 1), row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view nearest(std::string_view name, const std::vector<std::string_view>& candidates) {
  std::string_view best;
  std::size_t least = SIZE_MAX;
  for (const std::string_view candidate : candidates) {
    // A name with something added to it is nearer than a short one with other letters.
    const bool extends =
        !name.empty() && !candidate.empty() && (candidate.starts_with(name) || name.starts_with(candidate));
    const std::size_t distance = edit_distance(name, candidate) * (extends ? 1 : 4);
    if (distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

bool is_misspelling(std::string_view written, std::string_view meant) { return edit_distance(written, meant) <= 2; }

std::string list_names(const std::vector<std::string_view>& names) {
  if (names.empty()) return "none";
  const std::size_t shown = std::min<std::size_t>(names.size(), 4);
  const std::string text = fmt::format("'{}'", fmt::join(std::span(names).first(shown), "', '"));
  return shown == names.size() ? text : fmt::format("{} and {} more", text, names.size() - shown);
}

}  // namespace netc
